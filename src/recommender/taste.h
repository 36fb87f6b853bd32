/* One user in focus: their ratings and circle, laid out so that each prediction is quick. A taste
 * only reads the model, and is one thread's scratch memory. Focus again after the model changes. */
#pragma once

#include "gen/circle.h"
#include "recommender/model.h"

struct member {
    uint32_t user;
    float weight; /* they sum to 1 */
    double gen;   /* NaN among similar users */
};

struct company {
    Kith__Support__Source source;
    VEC(struct member) members; /* closest first */
};

struct opinion {
    float residual; /* in spreads */
    float rated;    /* 1 or 0 */
    float value;
};

struct taste {
    const struct model *model;
    float mean, spread;

    uint32_t user; /* NAME_NONE for a guest or a stranger */
    VEC(uint32_t) rated;
    float bias, slope;
    VEC(struct opinion) opinions; /* by item */

    struct company company;
    VEC(float) closeness; /* the members' weights, by user */
    /* With --model paper: the GENs towards the user, or NULL, and those solved ahead of need. */
    const double *gens;
    VEC(uint32_t) solved_users;
    VEC(double) solved_gens;

    struct circle_finder *finder;
    struct accumulator totals;
    struct best best, shortlist;
    struct map barred;
    VEC(struct scored) picks;
};

struct taste *taste_open(const struct model *model);
void taste_close(struct taste *taste);

/* `user` may be NAME_NONE. */
void taste_focus(struct taste *taste, uint32_t user);
/* The same, with the company that an earlier focus found. */
void taste_focus_with(struct taste *taste, uint32_t user, const struct company *company);
/* Someone who is not in the model. Each item is known, and there once. */
void taste_focus_guest(struct taste *taste, struct cells ratings);
/* Names up to DENSE_BATCH users who will be focused on next, while the model stays as it is. That
 * makes --model paper several times faster. */
void taste_expect(struct taste *taste, const uint32_t *users, size_t count);

void company_copy(struct company *to, const struct company *from);
