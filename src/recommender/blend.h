/* Weighs the terms of a prediction by least squares. The coefficients start from ones that suit
 * most data, and follow the live ratings as those add up. Each partition keeps sums of its own,
 * and every instance solves their total. */
#pragma once

#include <stdbool.h>

#include "recommender/tables.h"

/* In spreads, as is the outcome: the rating less the mean and both biases. The order is stored. */
enum term {
    TERM_CONSTANT,
    TERM_USER_BIAS,
    TERM_ITEM_BIAS,
    TERM_ITEMS,  /* the user's residuals on similar items */
    TERM_CIRCLE, /* the circle's residuals on the item */
    TERM_SLOPE,  /* the item's bias, times how much more than others the user follows biases */
    /* The rest are known only for a rating that has a time. */
    TERM_MOMENT,  /* the user's last few residuals */
    TERM_SESSION, /* those of about the last day */
    TERMS,
    TIMELESS_TERMS = TERM_MOMENT,
};

enum predictor { BY_MODEL, BY_ITEM_MEAN, BY_BIASES, PREDICTORS };

struct blend_sums {
    double products[TERMS][TERMS + 1];
    uint64_t ratings;
    double squared_errors[PREDICTORS], absolute_errors[PREDICTORS];
};

struct blend {
    struct blend_sums *sums; /* by partition */
    uint32_t partitions;
    double timeless[TERMS], timed[TERMS];
};

void blend_init(struct blend *blend, uint32_t partitions);
void blend_free(struct blend *blend);

double blend_apply(const struct blend *blend, const float terms[TERMS], bool timed);
/* Takes effect with the next blend_solve(). */
void blend_learn(struct blend_sums *sums, const float terms[TERMS], double outcome);
void blend_solve(struct blend *blend);

/* The row borrows from the sums. */
Kith__BlendSums blend_sums_row(struct blend_sums *sums);
/* NULL clears them. */
void blend_sums_load(struct blend_sums *sums, const Kith__BlendSums *row);
