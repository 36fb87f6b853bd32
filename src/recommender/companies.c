#include "recommender/companies.h"

#include "recommender/parameters.h"

enum { KEPT_MAX = 8192 };

struct kept_company {
    uint32_t user;
    struct company_age age;
    struct company company;
};

const struct company *companies_find(const struct companies *companies, uint32_t user,
                                     struct company_age age) {
    const union map_value *place = map_find(&companies->place_by_user, user);
    if (!place) return NULL;
    const struct kept_company *kept = &companies->kept.items[place->number];
    bool holds = kept->age.era == age.era && kept->age.row_version == age.row_version;
    return holds ? &kept->company : NULL;
}

static size_t free_place(struct companies *companies) {
    if (companies->kept.count < KEPT_MAX) {
        VEC_PUSH(&companies->kept, (struct kept_company){0});
        return companies->kept.count - 1;
    }
    size_t place = companies->oldest++ % KEPT_MAX;
    map_remove(&companies->place_by_user, companies->kept.items[place].user);
    return place;
}

void companies_keep(struct companies *companies, uint32_t user, struct company_age age,
                    const struct company *company) {
    const union map_value *known = map_find(&companies->place_by_user, user);
    size_t place = known ? known->number : free_place(companies);
    map_put(&companies->place_by_user, user)->number = place;
    struct kept_company *kept = &companies->kept.items[place];
    kept->user = user;
    kept->age = age;
    company_copy(&kept->company, company);
}

size_t companies_memory_bytes(const struct companies *companies) {
    return companies->kept.count *
           (sizeof(struct kept_company) + CIRCLE_SIZE * sizeof(struct member));
}

void companies_free(struct companies *companies) {
    VEC_EACH (kept, &companies->kept) VEC_FREE(&kept->company.members);
    VEC_FREE(&companies->kept);
    map_free(&companies->place_by_user);
}
