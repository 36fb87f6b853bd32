/* How far above the mean each user and item rates or is rated. A residual is a rating less the
 * mean and both biases. They follow from the ratings alone, by a fixed number of passes, so every
 * instance derives the same ones and none is stored. */
#pragma once

#include "recommender/matrix.h"
#include "recommender/parameters.h"

/* Items and users take turns, and the last pass measures the items' lengths. */
enum { BIAS_PASSES = 2 * BIAS_ROUNDS + 1 };

struct biases {
    /* `drafts` hold the early passes, so that `values` are usable at all times. A user's squared
     * length is the number of ratings, and an item's is the sum of its squared residuals. */
    VEC(float) values[2], drafts[2], inverse_lengths[2];
};

static inline enum axis bias_pass_axis(int pass) {
    return pass % 2 ? USERS : ITEMS;
}

static inline float bias_of(const struct biases *biases, enum axis axis, uint32_t node) {
    return node == NAME_NONE ? 0 : biases->values[axis].items[node];
}

void biases_add_node(struct biases *biases, enum axis axis);
/* One node's part of a pass. Different nodes of one pass may run side by side. */
void biases_pass(struct biases *biases, const struct matrix *matrix, int pass, uint32_t node);
/* Stands in for the passes, in constant time, after a rating is added to the matrix. */
void biases_nudge(struct biases *biases, const struct matrix *matrix, uint32_t user, uint32_t item,
                  float value);
/* The bias of these ratings, given the biases of the other side. NULL means none. */
float bias_of_cells(struct cells cells, float mean, const float *other_biases);
void biases_free(struct biases *biases);
