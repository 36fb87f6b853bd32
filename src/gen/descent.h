/* Solves for one root, a pass at a time: sweeps while they make headway, then Newton's method. */
#pragma once

#include "gen/newton.h"
#include "gen/sweeps.h"

struct descent {
    const struct rows *rows;
    uint32_t root;
    double tolerance;
    struct level *levels; /* by row: the result, once it has ended */
    struct newton_progress progress;

    bool warm;
    struct sweeps *sweeps;
    struct newton *newton;
};

/* `guess` is NULL, or levels by row, of which zeros are unknown. The rows must have an arc. */
struct descent *descent_open(const struct kernel *kernel, const struct rows *rows, uint32_t root,
                             const struct level *guess, double tolerance);
/* Takes over a lane that has stalled or blurred. */
struct descent *descent_take_over(const struct sweeps *sweeps, size_t lane, double tolerance);
void descent_close(struct descent *descent);

/* Does a few passes over the rows at most, and returns whether the descent has ended. */
bool descent_advance(struct descent *descent);
/* Runs to the end, and returns the proven bound. */
double descent_finish(struct descent *descent);
