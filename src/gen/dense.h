/* GENs on a graph in which most pairs are joined, held as a matrix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/workers.h"

/* Roots are solved side by side, so ask for a multiple of this many for each worker at a time. */
enum { DENSE_BATCH = 16 };

/* The caller's matrix: the weight between a and b is weights[a * count + b]. It is symmetric, with
 * 0 on the diagonal and where there is no edge. */
struct dense {
    uint32_t count;
    const float *weights;
};

struct dense_query {
    uint32_t root;
    /* If set, `count` weights that replace the root's row and column in this query alone. That is
     * how one rating is left out. Queries may share a root. */
    const float *root_weights;
    /* The result, `count` values: 0 at the root, and infinity where it cannot be reached. */
    double *gens;
    /* Start from what `gens` holds, which should be the result of a similar query. */
    bool warm;
    /* Set to the proven bound on the relative error of every value. */
    double bound;
};

/* Returns whether every bound is within the tolerance. */
bool dense_solve(const struct dense *matrix, struct dense_query *queries, size_t count,
                 double tolerance, struct workers *workers);
