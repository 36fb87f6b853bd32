#include "recommender/companies.h"

#include "support/test.h"

TEST(the_latest_companies_are_kept_while_their_age_holds) {
    enum { USERS_SEEN = 20000, LATEST = 5000 };
    struct companies companies = {0};
    struct company_age age = {1, 2};
    for (uint32_t user = 0; user < USERS_SEEN; user++) {
        struct company company = {.members = {&(struct member){.user = user + 1}, 1, 1}};
        companies_keep(&companies, user, age, &company);
        companies_keep(&companies, user, age, &company);
    }
    size_t kept = 0;
    for (uint32_t user = 0; user < USERS_SEEN; user++) {
        const struct company *company = companies_find(&companies, user, age);
        REQUIRE(company || user < USERS_SEEN - LATEST, "user %u is forgotten", user);
        if (company) assert_int_equal(company->members.items[0].user, user + 1);
        kept += company != NULL;
    }
    assert_true(kept < USERS_SEEN / 2);
    assert_null(companies_find(&companies, USERS_SEEN - 1, (struct company_age){2, 2}));
    assert_null(companies_find(&companies, USERS_SEEN - 1, (struct company_age){1, 3}));
    companies_free(&companies);
}

RUN_TESTS(CASE(the_latest_companies_are_kept_while_their_age_holds))
