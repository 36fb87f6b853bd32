/* Steers a kernel's sweeps towards the solution, for one root or one in each lane. This is the
 * fastest way on a well-mixed graph. Elsewhere a lane stalls, and is left to Newton's method. */
#pragma once

#include "gen/balance.h"
#include "gen/kernel.h"

enum lane_status {
    LANE_MOVING,
    LANE_READY,   /* likely to pass the test, which the caller still has to make */
    LANE_STALLED, /* too slow, or diverging */
    LANE_BLURRED, /* converged as far as floats allow, which is short of the tolerance */
};

enum { SWEEPS_MAX = 1000 };

struct lane {
    uint32_t root;
    enum lane_status status;
    double goal;                /* the strain to reach */
    double unrests[SWEEPS_MAX]; /* by sweep */
    bool calmed;
    double best_strain;
    unsigned best_at;
    unsigned tuned_at; /* the sweep after which ω last changed */
};

struct sweeps {
    const struct kernel *kernel;
    struct block block;
    struct lane lanes[LANES_MAX];
    unsigned count; /* of sweeps since sweeps_reset() */
};

/* `lanes` is 1 or kernel->lanes, and the rows must suit floats. */
struct sweeps *sweeps_open(const struct kernel *kernel, const struct rows *rows, size_t lanes);
void sweeps_close(struct sweeps *sweeps);

/* To solve, reset, and then aim every lane. `root_weights` replaces the root's row of a matrix. */
void sweeps_reset(struct sweeps *sweeps);
void sweeps_aim(struct sweeps *sweeps, size_t lane, uint32_t root, const float *root_weights,
                double tolerance);
/* Leaves out a row of a matrix that cannot reach the lane's root. */
void sweeps_exclude(struct sweeps *sweeps, size_t lane, uint32_t row);
/* Starts from these levels, by row, where they are positive and finite. */
void sweeps_start_from(struct sweeps *sweeps, size_t lane, const struct level *levels);

/* One sweep. Returns whether any lane is still moving. */
bool sweeps_step(struct sweeps *sweeps);
/* Tells a ready lane that it failed the test, so that it goes on or gives up. */
void sweeps_refute(struct sweeps *sweeps, size_t lane);

/* Sweeps and tests all of kernel->lanes lanes to the end. Those that are then ready have passed,
 * with these bounds. */
void sweeps_finish(struct sweeps *sweeps, double tolerance, double *bounds);

/* Not for the root. */
static inline struct level sweeps_level(const struct sweeps *sweeps, size_t lane, uint32_t row) {
    const struct block *block = &sweeps->block;
    return level_of_sum(block->bases[lane], block->offsets[row * block->lanes + lane]);
}
