/* One connected part of a graph, copied into flat arrays and renumbered from 0 for the solvers. */
#pragma once

#include "gen/graph.h"

#define ROW_NONE UINT32_MAX

/* A vector load or a prefetch may run this many entries past the last arc. */
enum { ROWS_PADDING = 24 };

/* A row's strength, with its arcs to leaves apart. */
struct row_strength {
    float inner, to_leaves, leaves;
};

/* Row j has the arcs from starts[j] up to starts[j + 1]. */
struct rows {
    uint32_t count;
    size_t arcs;
    uint32_t *nodes; /* each row's number in the graph */
    size_t *starts;
    /* Both are NULL for a matrix, where a row's i-th arc leads to row i and floats are exact. */
    uint32_t *neighbours;
    double *weights;

    /* The sweeps work on these, if `suits_floats`. */
    float *rough_weights;
    struct row_strength *strengths;
    uint32_t first_leaf; /* the rows with one arc come last */
    bool suits_floats;

    uint32_t copied; /* rows, between rows_begin() and the last slice */
};

static inline uint32_t rows_degree(const struct rows *rows, uint32_t row) {
    return (uint32_t)(rows->starts[row + 1] - rows->starts[row]);
}

/* Whether the squares and products in a sweep stay well inside the range of a float. */
static inline bool weights_suit_floats(double lightest, double heaviest) {
    return lightest >= 1e-10 && heaviest <= 1e14;
}

/* An entry for each of the graph's nodes, all ROW_NONE. Release it with free(). */
uint32_t *rows_new_index(const struct graph *graph);

/* Copies the part that holds `node`. Its entries in `row_of` must be ROW_NONE, and are filled in.
 */
struct rows *rows_open(const struct graph *graph, uint32_t node, uint32_t *row_of);
/* The same in slices, between which the graph must not change. The last one returns true. */
struct rows *rows_begin(const struct graph *graph, uint32_t node, uint32_t *row_of);
bool rows_copy_slice(struct rows *rows, const struct graph *graph, const uint32_t *row_of,
                     size_t arcs_max);
void rows_close(struct rows *rows);
