/* The inner loops of similarities and votes. Each makes one whole-number term from each cell, with
 * the widest vectors that the processor has, and gives the same terms on all processors. */
#pragma once

#include "recommender/matrix.h"

/* Steps this fine keep the sum over a full sample within 31 bits. */
#define AGREEMENT_STEPS 3200.0F
#define PRODUCT_STEPS 120000.0F
#define VOTE_STEPS 0x1p30F

/* Eq. 6, with a power of 4, between `value` and each of the cells. */
void terms_of_agreement(struct cells cells, float value, int32_t *terms);
/* The residuals of one user's cells, times `factor`. `level` is the mean plus the user's bias. */
void terms_of_product(struct cells cells, const float *item_biases, float level, float factor,
                      int32_t *terms);
/* The votes of a member who has this share of the circle. */
void terms_of_vote(struct cells cells, float weight, float like_at, int32_t *terms);

/* Turns sums into scores, by their factors unless those are NULL, and clears the sums. Returns how
 * many scores are at least `floor`. */
int terms_to_scores(int32_t *sums, const float *factors, size_t count, float floor, float *scores);
