/* The vector loops, built from kernel_body.h once for each instruction set.
 *
 * A block holds the levels of one root, or of one root in each lane of a vector. Levels are floats,
 * held as offsets from a base for the lane. Far from the root, where the test of balance.h is
 * strictest, offsets are small, so their differences keep digits that the levels would lose.
 *
 * A root is stored at level 0, so that its arcs bring nothing in. Its pull comes from a "tie" on
 * each of its neighbours instead, which lets all lanes run the same instructions. */
#pragma once

#include "gen/rows.h"

enum { LANES_MAX = 16 };

/* A tie is TIE_FIELDS runs of one value for each lane. */
enum tie_field {
    TIE_WEIGHT, /* to the lane's root */
    TIE_EXTRA,  /* that weight less the one in the rows */
    TIE_DRAG,   /* adds to the row's inner strength; infinite at a root, and out of its reach */
    TIE_FIELDS,
};

/* What a sweep saw in each lane, each node's part being taken just before it moved. */
struct sweep_sums {
    double inflow[LANES_MAX];   /* Σ R with the terms that cancel left out */
    double response[LANES_MAX]; /* about how fast that falls when all levels rise together */
    double unrest[LANES_MAX];   /* Σ |R| */
    float strain[LANES_MAX];    /* the largest |R|/q */
    float lowest[LANES_MAX];    /* the smallest offset afterwards, or 0 */
};

struct block {
    const struct rows *rows;
    size_t lanes;
    float *offsets;   /* row by row, and aligned */
    uint32_t *tie_of; /* by row: 0, or one more than the tie's number */
    VEC(double) ties;
    float bases[LANES_MAX];
    float relaxations[LANES_MAX]; /* ω */
    /* Leaves follow their stem within the sweep, so each holds it back only by what it loses, which
     * is at most 4·x. This is that factor. Infinity treats leaves like any other neighbour. */
    float leaf_drags[LANES_MAX];
};

static inline double *block_tie(const struct block *block, uint32_t row, enum tie_field field) {
    return block->ties.items +
           ((size_t)(block->tie_of[row] - 1) * TIE_FIELDS + field) * block->lanes;
}

struct kernel {
    const char *name;
    size_t lanes;
    /* One pass of over-relaxed Gauss-Seidel, on a block of `lanes` lanes or, unless its rows are a
     * matrix, of one. */
    void (*sweep)(struct block *block, struct sweep_sums *sums);
    /* The largest |R|/q in each of the block's lanes, proven in double precision. */
    void (*prove)(const struct block *block, double *strains);
    /* Runs `count` of a sweep's divisions and nothing else, to measure the processor's peak. */
    float (*divide)(size_t count);
};

/* Those that this processor can run, fastest first, and then NULL. */
const struct kernel *kernel_available(size_t rank);
