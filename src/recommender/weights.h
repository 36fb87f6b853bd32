/* The stored similarity rows, and the graph of users that is their union. An edge has the larger
 * of its two directions' weights. */
#pragma once

#include "gen/graph.h"
#include "recommender/accumulator.h"
#include "recommender/tables.h"

/* A row is replaced once a weight has moved by this share of the row's strongest. */
#define ROW_TOLERANCE 1e-3F

struct weights {
    /* `others` are the most similar nodes, strongest first, and `values` their weights. */
    VEC(struct cells) rows[2];
    struct graph graph;
    size_t row_bytes;
};

static inline const struct topic *weights_table(enum axis axis) {
    return axis == USERS ? &user_weights_table : &item_weights_table;
}

static inline struct cells weights_row(const struct weights *weights, enum axis axis,
                                       uint32_t node) {
    return node == NAME_NONE ? (struct cells){0} : weights->rows[axis].items[node];
}

/* A row for weights_set(). */
struct cells row_create(const struct scored *entries, size_t count);
/* Whether it has the same nodes, within the tolerance. `totals` is scratch, started on this axis.
 */
bool row_matches(struct cells row, const struct scored *entries, size_t count,
                 struct accumulator *totals);

/* Takes the row over. */
void weights_set(struct weights *weights, enum axis axis, uint32_t node, struct cells row);
void weights_free(struct weights *weights);
