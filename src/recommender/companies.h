/* The companies of the latest raters. People rate in bursts, and a circle costs as much as fifty
 * predictions. Zeroed, it is empty. */
#pragma once

#include "recommender/taste.h"

/* A company is kept while this stays the same. */
struct company_age {
    uint64_t era;
    uint32_t row_version;
};

struct companies {
    struct map place_by_user;
    VEC(struct kept_company) kept;
    size_t oldest;
};

/* NULL if none of this age is kept. Several threads may ask at once. */
const struct company *companies_find(const struct companies *companies, uint32_t user,
                                     struct company_age age);
void companies_keep(struct companies *companies, uint32_t user, struct company_age age,
                    const struct company *company);
size_t companies_memory_bytes(const struct companies *companies);
void companies_free(struct companies *companies);
