#include "gen/sweeps.h"

/* Newton's method costs a few hundred sweeps of one root, but cannot share them among lanes. */
enum { SWEEPS_ALONE_MAX = 500, SWEEPS_BEFORE_JUDGING = 40, SWEEPS_PER_TUNING = 4 };

/* ω starts where any sparse graph gains from it, and rises while that promises more. */
#define RELAXATION_FIRST 1.3F
#define RELAXATION_STEP_MAX 0.2
#define RELAXATION_MAX 1.9
/* Under this strain, a lack of progress is blamed on rounding. */
#define STRAIN_BLURRED 1e-3

struct sweeps *sweeps_open(const struct kernel *kernel, const struct rows *rows, size_t lanes) {
    struct sweeps *sweeps = NEW(struct sweeps);
    sweeps->kernel = kernel;
    sweeps->block = (struct block){
        .rows = rows,
        .lanes = lanes,
        .offsets = memory_aligned(rows->count * lanes, sizeof(float)),
        .tie_of = NEW_ARRAY(uint32_t, rows->count),
    };
    return sweeps;
}

void sweeps_close(struct sweeps *sweeps) {
    if (!sweeps) return;
    free(sweeps->block.offsets);
    free(sweeps->block.tie_of);
    VEC_FREE(&sweeps->block.ties);
    free(sweeps);
}

void sweeps_reset(struct sweeps *sweeps) {
    struct block *block = &sweeps->block;
    memset(block->offsets, 0, block->rows->count * block->lanes * sizeof(float));
    memset(block->tie_of, 0, block->rows->count * sizeof(uint32_t));
    block->ties.count = 0;
    sweeps->count = 0;
}

static void set_tie(struct block *block, uint32_t row, size_t lane, enum tie_field field,
                    double value) {
    if (!block->tie_of[row]) {
        size_t size = TIE_FIELDS * block->lanes;
        VEC_RESERVE(&block->ties, block->ties.count + size);
        memset(block->ties.items + block->ties.count, 0, size * sizeof(double));
        block->ties.count += size;
        block->tie_of[row] = (uint32_t)(block->ties.count / size);
    }
    block_tie(block, row, field)[lane] = value;
}

static void set_base(struct sweeps *sweeps, size_t lane, double base) {
    struct block *block = &sweeps->block;
    block->bases[lane] = (float)base;
    block->offsets[sweeps->lanes[lane].root * block->lanes + lane] = -block->bases[lane];
}

void sweeps_aim(struct sweeps *sweeps, size_t lane, uint32_t root, const float *root_weights,
                double tolerance) {
    struct block *block = &sweeps->block;
    const struct rows *rows = block->rows;
    double squares = 0;
    for (size_t start = rows->starts[root], at = start; at < rows->starts[root + 1]; at++) {
        uint32_t row = rows->neighbours ? rows->neighbours[at] : (uint32_t)(at - start);
        double stored = rows->weights ? rows->weights[at] : rows->rough_weights[at];
        double weight = root_weights && row != root ? root_weights[row] : stored;
        squares += weight * weight;
        set_tie(block, row, lane, TIE_WEIGHT, weight);
        /* A root does not follow its stem as other leaves do. */
        set_tie(block, row, lane, TIE_EXTRA, weight - stored);
        set_tie(block, row, lane, TIE_DRAG, root >= rows->first_leaf ? weight : weight - stored);
    }
    sweeps_exclude(sweeps, lane, root);
    sweeps->lanes[lane] = (struct lane){.root = root, .goal = strain_allowed(tolerance)};
    block->relaxations[lane] = rows->neighbours ? RELAXATION_FIRST : 1;
    block->leaf_drags[lane] = 4;
    /* The level far from the root, if all that flows in were lost evenly. */
    set_base(sweeps, lane, sqrt(squares / (double)rows->arcs));
}

void sweeps_exclude(struct sweeps *sweeps, size_t lane, uint32_t row) {
    set_tie(&sweeps->block, row, lane, TIE_DRAG, INFINITY);
}

static bool is_usable(struct level level) {
    return level.high > 0 && level.high < FLT_MAX;
}

void sweeps_start_from(struct sweeps *sweeps, size_t lane, const struct level *levels) {
    struct block *block = &sweeps->block;
    double sum = 0, count = 0;
    for (uint32_t row = 0; row < block->rows->count; row++)
        if (is_usable(levels[row])) sum += 1 / levels[row].high, count++;
    if (count == 0) return;
    float base = (float)(count / sum);
    for (uint32_t row = 0; row < block->rows->count; row++)
        if (is_usable(levels[row]))
            block->offsets[row * block->lanes + lane] = (float)(levels[row].high - base);
    set_base(sweeps, lane, base);
}

/* The slowest error by far is a shift of all levels. What flows in from the root must equal what
 * the arcs lose, and one Newton step on that law removes it. */
static void correct_level(struct sweeps *sweeps, size_t lane, const struct sweep_sums *sums) {
    double base = sweeps->block.bases[lane], lowest = base + sums->lowest[lane];
    double shift = sums->inflow[lane] / sums->response[lane];
    set_base(sweeps, lane, base + fmin(fmax(shift, -lowest / 2), base));
}

/* The factor by which each of the last `span` sweeps shrank the residuals. */
static double recent_rate(const struct lane *lane, unsigned sweep, unsigned span) {
    return pow(lane->unrests[sweep] / lane->unrests[sweep - span], 1.0 / span);
}

/* Young's theory gives the best ω from the steady rate that a lower one achieves. Early
 * rates flatter, and too high an ω costs less than too low a one, so this aims a little above. */
static void tune_relaxation(struct lane *lane, unsigned sweep, float *relaxation) {
    if (sweep < lane->tuned_at + SWEEPS_PER_TUNING || lane->best_strain < STRAIN_BLURRED) return;
    double omega = *relaxation, rate = recent_rate(lane, sweep, 2);
    bool steady = fabs(recent_rate(lane, sweep, 1) - rate) < (1 - rate) / 5;
    if (!steady || rate <= omega - 1) return;
    double jacobi_squared = (rate + omega - 1) * (rate + omega - 1) / (rate * omega * omega);
    double best = 2 / (1 + 0.9 * sqrt(1 - jacobi_squared));
    *relaxation = (float)fmin(best, fmin(omega + RELAXATION_STEP_MAX, RELAXATION_MAX));
    lane->tuned_at = sweep;
}

static enum lane_status judge(const struct sweeps *sweeps, struct lane *lane, double strain,
                              double omega) {
    unsigned sweep = sweeps->count;
    if (!isfinite(lane->unrests[sweep])) return LANE_STALLED;
    /* The strain was seen during the sweep, which has lowered it since. */
    if (strain <= 3 * lane->goal) return LANE_READY;
    if (sweep == 1 || strain < 0.9 * lane->best_strain) {
        lane->best_strain = strain;
        lane->best_at = sweep;
    }
    double allowed = sweeps->block.lanes == 1 ? SWEEPS_ALONE_MAX : SWEEPS_MAX;
    if (sweep + 1 >= allowed) return LANE_STALLED;
    /* The higher ω is, the longer the waves in which the strain falls. */
    if (lane->best_strain < STRAIN_BLURRED)
        return sweep > lane->best_at + 2 * omega / (2 - omega) ? LANE_BLURRED : LANE_MOVING;
    if (sweep < SWEEPS_BEFORE_JUDGING) return LANE_MOVING;
    double rate = recent_rate(lane, sweep, sweep - sweep / 4);
    bool in_time = rate < 1 && sweep + log(lane->goal / strain) / log(rate) < allowed;
    return in_time ? LANE_MOVING : LANE_STALLED;
}

/* Long steps magnify rounding errors. Plain ones keep a lane steady while it waits for the others,
 * and give one that has blurred a last chance. */
static void calm(struct sweeps *sweeps, size_t index) {
    struct lane *lane = &sweeps->lanes[index];
    sweeps->block.relaxations[index] = 1;
    sweeps->block.leaf_drags[index] = INFINITY;
    if (lane->status != LANE_BLURRED || lane->calmed) return;
    lane->calmed = true;
    lane->status = LANE_MOVING;
    lane->best_at = sweeps->count;
}

bool sweeps_step(struct sweeps *sweeps) {
    struct sweep_sums sums;
    sweeps->kernel->sweep(&sweeps->block, &sums);
    sweeps->count++;
    bool moving = false;
    for (size_t i = 0; i < sweeps->block.lanes; i++) {
        struct lane *lane = &sweeps->lanes[i];
        lane->unrests[sweeps->count] = sums.unrest[i];
        if (lane->status != LANE_MOVING) continue;
        lane->status = judge(sweeps, lane, sums.strain[i], sweeps->block.relaxations[i]);
        if (lane->status != LANE_MOVING) calm(sweeps, i);
        if (lane->status != LANE_MOVING) continue;
        moving = true;
        correct_level(sweeps, i, &sums);
        tune_relaxation(lane, sweeps->count, &sweeps->block.relaxations[i]);
    }
    return moving;
}

void sweeps_refute(struct sweeps *sweeps, size_t lane) {
    struct lane *refuted = &sweeps->lanes[lane];
    refuted->goal /= 2;
    bool hopeful = refuted->goal > FLT_EPSILON && sweeps->count + 1 < SWEEPS_MAX;
    refuted->status = hopeful ? LANE_MOVING : LANE_BLURRED;
}

void sweeps_finish(struct sweeps *sweeps, double tolerance, double *bounds) {
    for (bool again = true; again;) {
        while (sweeps_step(sweeps)) continue;
        sweeps->kernel->prove(&sweeps->block, bounds);
        again = false;
        for (size_t i = 0; i < sweeps->block.lanes; i++) {
            bounds[i] = bound_of_strain(bounds[i]);
            if (sweeps->lanes[i].status == LANE_READY && bounds[i] > tolerance)
                sweeps_refute(sweeps, i);
            again |= sweeps->lanes[i].status == LANE_MOVING;
        }
    }
}
