/* A sum for each node, of which few are in use at a time. Visiting all nodes for each node would
 * make a check quadratic. */
#pragma once

#include "base/vec.h"

struct sums {
    double *values;
    bool *is_used;
    VEC(uint32_t) used;
};

static inline struct sums sums_open(size_t nodes) {
    return (struct sums){NEW_ARRAY(double, nodes), .is_used = NEW_ARRAY(bool, nodes)};
}

static inline void sums_add(struct sums *sums, uint32_t node, double amount) {
    if (!sums->is_used[node]) VEC_PUSH(&sums->used, node);
    sums->is_used[node] = true;
    sums->values[node] += amount;
}

static inline void sums_clear(struct sums *sums) {
    VEC_EACH (node, &sums->used) {
        sums->values[*node] = 0;
        sums->is_used[*node] = false;
    }
    sums->used.count = 0;
}

static inline void sums_close(struct sums *sums) {
    free(sums->values);
    free(sums->is_used);
    VEC_FREE(&sums->used);
}
