/* Sums by node. They are whole numbers, so the order of adding cannot change them or break a tie.
 * Zeroed, it is ready to start. */
#pragma once

#include "recommender/best.h"
#include "recommender/matrix.h"

struct accumulator {
    int32_t *sums; /* all zero between uses */
    uint32_t size, capacity;
    VEC(struct cells) touched;
    size_t visits;
};

void accumulator_start(struct accumulator *totals, uint32_t size);

/* Adds terms[k] to the sum of cells.others[k]. The cells must last until accumulator_collect(). */
void accumulator_add(struct accumulator *totals, struct cells cells, const int32_t *terms);

/* Offers every sum that is not zero, times its node's factor, and clears it. `factors` may be
 * NULL. The floor of `best` must be above zero. */
void accumulator_collect(struct accumulator *totals, const float *factors, struct best *best);

void accumulator_free(struct accumulator *totals);
