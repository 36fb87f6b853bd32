/* The result of a solve for one root. */
#pragma once

#include "base/sort.h"

/* The closeness that each node in the root's part of the graph feels towards the root. */
struct solution {
    uint32_t root;
    size_t count;
    const uint32_t *nodes; /* in no particular order, and with the root among them */
    const double *gens;
    /* Every value's relative error is at most this. It is above the tolerance, and may be infinite,
     * if that could not be met. */
    double bound;
    size_t arc_visits;
};

/* Places in `nodes` and `gens` as the list's values, closest first. `wanted` is by node, or NULL
 * for all. `most` is 0 for no limit. Free the list. */
keyed_list solution_order(const struct solution *solution, const bool *wanted, bool without_root,
                          size_t most);
