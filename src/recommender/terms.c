/* Fusing a product and a sum would round differently on the processors that can. Without traps,
 * the loops with comparisons can be vectorised too. */
#ifndef __clang__
#pragma GCC optimize("fp-contract=off", "no-trapping-math")
#endif

#include "recommender/terms.h"

#include <math.h>

#include "recommender/parameters.h"

/* gcc 12's ThreadSanitizer crashes in the code that picks a clone. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

VECTORISED void terms_of_agreement(struct cells cells, float value, int32_t *restrict terms) {
    for (size_t k = 0; k < cells.count; k++) {
        float agreement = 5 - 4 * fabsf(cells.values[k] - value), square = agreement * agreement;
        terms[k] = (int32_t)(square * square * AGREEMENT_STEPS);
    }
}

VECTORISED void terms_of_product(struct cells cells, const float *item_biases, float level,
                                 float factor, int32_t *restrict terms) {
    const float most = PRODUCT_MAX * PRODUCT_STEPS;
    for (size_t k = 0; k < cells.count; k++) {
        float term = (cells.values[k] - level - item_biases[(int32_t)cells.others[k]]) * factor;
        term = term < most ? term : most;
        terms[k] = (int32_t)(term > -most ? term : -most);
    }
}

VECTORISED void terms_of_vote(struct cells cells, float weight, float like_at,
                              int32_t *restrict terms) {
    float steps = weight * VOTE_STEPS;
    for (size_t k = 0; k < cells.count; k++) {
        float like = cells.values[k] >= like_at ? VOTE_FOR_LIKE : 0;
        terms[k] = (int32_t)(steps * (VOTE_FOR_CHOICE + VOTE_FOR_RATING * cells.values[k] + like));
    }
}

VECTORISED int terms_to_scores(int32_t *restrict sums, const float *restrict factors, size_t count,
                               float floor, float *restrict scores) {
    int hopeful = 0;
    for (size_t k = 0; k < count; k++) {
        scores[k] = (float)sums[k] * (factors ? factors[k] : 1);
        sums[k] = 0;
        hopeful += scores[k] >= floor;
    }
    return hopeful;
}
