/* The predictor of Morrison and Mahadevan (2011), to the letter: Eq. 6 between all pairs of users,
 * and Eq. 5 on their GENs. The weights are derived by each instance, and never stored. */
#pragma once

#include "gen/dense.h"
#include "recommender/matrix.h"
#include "recommender/worklist.h"

/* The weights of this many take 2.5 GB. */
enum { PAPER_USERS_MAX = 25000 };

/* An error in a GEN is multiplied by the exponent of Eq. 5, which can be in the hundreds. */
#define PAPER_TOLERANCE 1e-5

struct paper {
    double alpha, beta;
    struct dense dense; /* it may have room for more users than there are */
    double weight_sum, edges;
    struct worklist stale;
};

/* Notes that the user's ratings have changed. */
void paper_touch(struct paper *paper, uint32_t user);
/* Brings the weights up to date. */
void paper_update(struct paper *paper, const struct matrix *matrix, struct workers *workers);
void paper_free(struct paper *paper);

/* Eq. 6 between one user and all others, as `dense.count` values. The item `left_out`, unless it
 * is NAME_NONE, counts as not rated. */
void paper_row(const struct paper *paper, const struct matrix *matrix, uint32_t user,
               uint32_t left_out, float *row);

/* What multiplies a GEN in Eq. 5: beta times the mean weight of an edge. */
static inline double paper_coldness(const struct paper *paper) {
    return paper->edges > 0 ? paper->beta * paper->weight_sum / paper->edges : 0;
}

/* Eq. 5 over an item's raters other than `user`, whose `count` GENs these are. NaN if it reaches
 * none of them. */
double paper_predict(struct cells raters, uint32_t user, const double *gens, uint32_t count,
                     double coldness);
