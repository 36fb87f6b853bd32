/* The recommender written straight from docs/recommender.md, in doubles and with no shortcuts. It
 * shares the parameters with the real one, and the circle finder, whose estimates define a circle.
 */
#pragma once

#include "base/names.h"
#include "gen/circle.h"
#include "recommender/blend.h"
#include "recommender/matrix.h"
#include "verify_ratings/sums.h"

struct plain_entry {
    uint32_t other;
    double value;
};

typedef VEC(struct plain_entry) plain_entries;

struct plain_node {
    plain_entries ratings; /* in units; after plain_derive(), the sample comes first */
    plain_entries row;     /* as stored */
    VEC(uint32_t) hidden;
    double bias, length, likes;
};

struct plain {
    struct names ids[2];
    VEC(struct plain_node) nodes[2];
    struct scale scale;
    double like_at; /* on the scale */

    double mean, spread, users;
    struct graph graph; /* of the stored rows */
};

static inline struct plain_node *plain_at(const struct plain *plain, enum axis axis,
                                          uint32_t node) {
    return &plain->nodes[axis].items[node];
}

uint32_t plain_node(struct plain *plain, enum axis axis, const char *id);
void plain_add_rating(struct plain *plain, uint32_t user, uint32_t item, double rating);
/* Call once all ratings and rows are in. */
void plain_derive(struct plain *plain);
void plain_free(struct plain *plain);

/* Replaces the sums, which are by node of the axis. */
void plain_similarities(const struct plain *plain, enum axis axis, uint32_t node,
                        struct sums *sums);
/* Eq. 6, on all ratings. */
void plain_eq6(const struct plain *plain, uint32_t user, double alpha, double *weights);

/* One user's side of things. */
struct plain_taste {
    const struct plain *plain;
    uint32_t user;
    plain_entries circle;
    struct sums similar; /* by user */
    /* By item: the user's own residuals, in use where they rated, and what the circle says. */
    struct sums own, votes, circle_residuals, circle_shares;
    struct circle_finder *finder;
};

struct plain_taste plain_taste_open(const struct plain *plain);
void plain_taste_close(struct plain_taste *taste);
void plain_focus(struct plain_taste *taste, uint32_t user);
/* On the scale. The user and the item have ratings. */
double plain_rating(const struct plain_taste *taste, uint32_t item, const double blend[TERMS]);
double plain_score(const struct plain_taste *taste, uint32_t item);
