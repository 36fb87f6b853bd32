#include "gen/descent.h"

static struct descent *descent_new(const struct rows *rows, uint32_t root, double tolerance) {
    struct descent *descent = NEW(struct descent);
    *descent = (struct descent){.rows = rows,
                                .root = root,
                                .tolerance = tolerance,
                                .levels = NEW_ARRAY(struct level, rows->count),
                                .progress.bound = INFINITY};
    return descent;
}

static void start_newton(struct descent *descent, enum newton_start start) {
    descent->newton =
        newton_open(descent->rows, descent->root, descent->levels, start, descent->tolerance);
}

static void copy_lane(struct descent *descent, const struct sweeps *sweeps, size_t lane) {
    for (uint32_t row = 0; row < descent->rows->count; row++)
        descent->levels[row] = sweeps_level(sweeps, lane, row);
    descent->levels[descent->root] = ROOT_LEVEL;
}

/* What stalled sweeps leave behind is a worse start than none. */
static void leave_sweeps(struct descent *descent, const struct sweeps *sweeps, size_t lane) {
    if (sweeps->lanes[lane].status == LANE_BLURRED) {
        copy_lane(descent, sweeps, lane);
        start_newton(descent, NEWTON_POLISH);
    } else {
        start_newton(descent, descent->warm ? NEWTON_WARM : NEWTON_COLD);
    }
}

struct descent *descent_open(const struct kernel *kernel, const struct rows *rows, uint32_t root,
                             const struct level *guess, double tolerance) {
    struct descent *descent = descent_new(rows, root, tolerance);
    descent->warm = guess != NULL;
    if (guess) memcpy(descent->levels, guess, rows->count * sizeof *guess);
    if (!rows->suits_floats) {
        start_newton(descent, guess ? NEWTON_WARM : NEWTON_COLD);
        return descent;
    }
    descent->sweeps = sweeps_open(kernel, rows, 1);
    sweeps_aim(descent->sweeps, 0, root, NULL, tolerance);
    if (guess) sweeps_start_from(descent->sweeps, 0, guess);
    return descent;
}

struct descent *descent_take_over(const struct sweeps *sweeps, size_t lane, double tolerance) {
    struct descent *descent = descent_new(sweeps->block.rows, sweeps->lanes[lane].root, tolerance);
    leave_sweeps(descent, sweeps, lane);
    return descent;
}

void descent_close(struct descent *descent) {
    if (!descent) return;
    sweeps_close(descent->sweeps);
    newton_close(descent->newton);
    free(descent->levels);
    free(descent);
}

bool descent_advance(struct descent *descent) {
    if (descent->newton) return newton_advance(descent->newton, &descent->progress);
    struct sweeps *sweeps = descent->sweeps;
    if (sweeps->lanes[0].status == LANE_MOVING) {
        sweeps_step(sweeps);
    } else if (sweeps->lanes[0].status == LANE_READY) {
        copy_lane(descent, sweeps, 0);
        double strain;
        sweeps->kernel->prove(&sweeps->block, &strain);
        descent->progress.bound = bound_of_strain(strain);
        sweeps_refute(sweeps, 0);
    } else {
        leave_sweeps(descent, sweeps, 0);
        return false;
    }
    descent->progress.arc_visits += descent->rows->arcs;
    return descent->progress.bound <= descent->tolerance;
}

double descent_finish(struct descent *descent) {
    while (!descent_advance(descent)) continue;
    return descent->progress.bound;
}
