/* The source of every kernel. The file that includes it defines KERNEL, KERNEL_NAME and LANES. */
#include "gen/balance.h"
#include "gen/kernel.h"

#define INLINE static inline __attribute__((always_inline))
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(4), may_alias))

typedef float floats VECTOR(4 * LANES);
typedef int32_t float_masks VECTOR(4 * LANES);
/* Half of the lanes fill a register with doubles. */
typedef float half_floats VECTOR(2 * LANES);
typedef double doubles VECTOR(4 * LANES);
typedef int64_t double_masks VECTOR(4 * LANES);

#define PICK(mask, yes, no)                                                                        \
    ((__typeof__(yes))(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no))))

#define EACH_OF_4(f, first) f(first), f((first) + 1), f((first) + 2), f((first) + 3)
#if LANES == 4
#define EACH_HALF_LANE(f) f(0), f(1)
#define EACH_LANE(f) EACH_OF_4(f, 0)
#elif LANES == 8
#define EACH_HALF_LANE(f) EACH_OF_4(f, 0)
#define EACH_LANE(f) EACH_HALF_LANE(f), EACH_OF_4(f, 4)
#else
#define EACH_HALF_LANE(f) EACH_OF_4(f, 0), EACH_OF_4(f, 4)
#define EACH_LANE(f) EACH_HALF_LANE(f), EACH_OF_4(f, 8), EACH_OF_4(f, 12)
#endif

/* Keeps 0/0 out of an arc that has no weight and leads to a root. */
#define TINY 1e-30F

/* Long sums are made in pieces, or the rounding errors of many equal terms would pile up. */
enum { ROWS_PER_SUM = 64, ARCS_PER_SUM = 192, HALF = LANES / 2 };

enum layout { SPARSE, MATRIX, ONE_ROOT };

INLINE floats splat(float value) {
    return value - (floats){0};
}

INLINE floats larger(floats a, floats b) {
    return PICK(a > b, a, b);
}

INLINE floats smaller(floats a, floats b) {
    return PICK(a < b, a, b);
}

INLINE floats magnitude(floats values) {
    return (floats)((float_masks)values & INT32_MAX);
}

INLINE float_masks lane_numbers(void) {
    return (float_masks){EACH_LANE(+)};
}

/* The sum of all lanes, in each lane. */
INLINE floats total(floats values) {
    typedef float four VECTOR(16);
    four sum = {0};
#if LANES == 16
    half_floats half = __builtin_shufflevector(values, values, 0, 1, 2, 3, 4, 5, 6, 7) +
                       __builtin_shufflevector(values, values, 8, 9, 10, 11, 12, 13, 14, 15);
#else
    floats half = values;
#endif
    sum = __builtin_shufflevector(half, half, 0, 1, 2, 3);
#if LANES >= 8
    sum += __builtin_shufflevector(half, half, 4, 5, 6, 7);
#endif
    sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
    return splat(sum[0] + sum[1]);
}

/* A row's R is gap - loss, because w·t = w·x - t·x. */
struct row_sums {
    floats gap;   /* Σ w·(x - x_own) */
    floats loss;  /* Σ t·x */
    floats slack; /* Σ t² */
    floats pull;  /* Σ t */
};

INLINE void add_arc(struct row_sums *sums, floats w, floats nonzero_w, floats other, floats own,
                    floats base) {
    floats x = other + base, t = w * (x / (x + nonzero_w));
    sums->gap += w * (other - own);
    sums->loss += t * x;
    sums->slack += t * t;
    sums->pull += t;
}

INLINE void add_lanes(struct row_sums *sums, const struct rows *rows, const floats *offsets,
                      size_t start, size_t at, floats own, floats base, enum layout layout) {
    floats w = splat(rows->rough_weights[at]);
    if (layout == MATRIX) {
        add_arc(sums, w, w + TINY, offsets[at - start], own, base);
    } else {
        __builtin_prefetch(&offsets[rows->neighbours[at + ROWS_PADDING]]);
        add_arc(sums, w, w, offsets[rows->neighbours[at]], own, base);
    }
}

/* One arc at a time, for a root in each lane. Arcs go to two sums in turn, because an addition
 * takes longer to finish than an arc does to start. */
INLINE struct row_sums sum_lanes(const struct rows *rows, const floats *offsets, uint32_t row,
                                 floats base, enum layout layout) {
    struct row_sums sums = {0};
    size_t start = rows->starts[row], end = rows->starts[row + 1], at = start;
    floats own = offsets[row];
    if ((end - at) % 2) add_lanes(&sums, rows, offsets, start, at++, own, base, layout);
    while (at < end) {
        struct row_sums even = {0}, odd = {0};
        for (size_t stop = end - at < ARCS_PER_SUM ? end : at + ARCS_PER_SUM; at < stop; at += 2) {
            add_lanes(&even, rows, offsets, start, at, own, base, layout);
            add_lanes(&odd, rows, offsets, start, at + 1, own, base, layout);
        }
        sums.gap += even.gap + odd.gap;
        sums.loss += even.loss + odd.loss;
        sums.slack += even.slack + odd.slack;
        sums.pull += even.pull + odd.pull;
    }
    /* The slack only steers, and the multipliers are what limits this loop. So where every arc has
     * a weight, this lower bound stands in, and the compiler drops the sum. */
    if (layout == SPARSE)
        sums.slack = sums.pull * sums.pull * (1 / (float)(ptrdiff_t)(end - start));
    return sums;
}

/* Plain loads, which beat the gather instructions. */
INLINE floats gather(const float *values, const uint32_t *indices) {
#define VALUE(lane) values[indices[lane]]
    return (floats){EACH_LANE(VALUE)};
}

/* An arc in each lane, for one root. The lanes are left to be added up. */
INLINE struct row_sums sum_arcs(const struct rows *rows, const float *offsets, uint32_t row,
                                floats base) {
    struct row_sums sums = {0};
    size_t end = rows->starts[row + 1];
    floats own = splat(offsets[row]);
    for (size_t at = rows->starts[row]; at < end; at += LANES) {
        floats w = *(const floats *)(rows->rough_weights + at);
        float_masks in_row = lane_numbers() < (int32_t)(end - at);
        add_arc(&sums, (floats)(in_row & (float_masks)w), w, gather(offsets, rows->neighbours + at),
                own, base);
    }
    return sums;
}

INLINE floats tie_floats(const struct block *block, uint32_t row, enum tie_field field,
                         enum layout layout) {
    const double *tie = block_tie(block, row, field);
    if (layout == ONE_ROOT) return splat((float)tie[0]);
    typedef double all_doubles VECTOR(8 * LANES);
    return __builtin_convertvector(*(const all_doubles *)tie, floats);
}

struct pass {
    floats base, relaxation, leaf_drag;
    floats loss, pull, root_flow, root_weight, unrest; /* sums over the latest rows */
    floats strain, lowest;
};

/* Returns the row's new offset. */
INLINE floats relax(struct pass *pass, const struct block *block, const struct rows *rows,
                    uint32_t row, floats own, struct row_sums sums, enum layout layout) {
    floats residual = sums.gap - sums.loss, slack = sums.slack, x = own + pass->base;
    if (layout == ONE_ROOT) residual = total(residual), slack = total(slack);
    struct row_strength strength = rows->strengths[row];
    floats drag =
        strength.inner + smaller(pass->leaf_drag * strength.leaves * x, splat(strength.to_leaves));
    float_masks live = ~(float_masks){0};
    if (__builtin_expect(block->tie_of[row] != 0, layout == MATRIX)) {
        floats w = tie_floats(block, row, TIE_WEIGHT, layout);
        drag = larger(drag + tie_floats(block, row, TIE_DRAG, layout), w + TINY);
        live = drag < INFINITY;
        residual += w * w - tie_floats(block, row, TIE_EXTRA, layout) * x;
        residual = (floats)(live & (float_masks)residual);
        slack += w * w + TINY;
        sums.loss = (floats)(live & (float_masks)sums.loss);
        sums.pull = (floats)(live & (float_masks)sums.pull);
        pass->root_flow += w * (w - x);
        pass->root_weight += w;
    }
    own += larger(pass->relaxation / drag * residual, -0.75F * x);
    pass->loss += sums.loss;
    pass->pull += sums.pull;
    pass->unrest += magnitude(residual);
    pass->strain = larger(magnitude(residual) / slack, pass->strain);
    pass->lowest = PICK(live & (own < pass->lowest), own, pass->lowest);
    return own;
}

INLINE void bank_sums(struct pass *pass, struct sweep_sums *sums, enum layout layout) {
    if (layout == ONE_ROOT) pass->loss = total(pass->loss), pass->pull = total(pass->pull);
    floats inflow = pass->root_flow - pass->loss, response = pass->root_weight + 2 * pass->pull;
    for (size_t lane = 0; lane < LANES; lane++) {
        sums->inflow[lane] += inflow[lane];
        sums->response[lane] += response[lane];
        sums->unrest[lane] += pass->unrest[lane];
    }
    pass->loss = pass->pull = pass->root_flow = pass->root_weight = pass->unrest = splat(0);
}

INLINE void relax_rows(struct pass *pass, const struct block *shared, uint32_t from, uint32_t to,
                       struct sweep_sums *sums, enum layout layout) {
    const struct rows rows = *shared->rows; /* copies, which the stores below cannot alias */
    const struct block block = *shared;
    floats *offsets = (floats *)block.offsets;
    for (uint32_t first = from; first < to; first += ROWS_PER_SUM) {
        uint32_t end = to - first < ROWS_PER_SUM ? to : first + ROWS_PER_SUM;
        for (uint32_t row = first; row < end; row++) {
            if (layout == ONE_ROOT) {
                struct row_sums arcs = sum_arcs(&rows, block.offsets, row, pass->base);
                floats own = splat(block.offsets[row]);
                block.offsets[row] = relax(pass, &block, &rows, row, own, arcs, layout)[0];
            } else {
                struct row_sums arcs = sum_lanes(&rows, offsets, row, pass->base, layout);
                offsets[row] = relax(pass, &block, &rows, row, offsets[row], arcs, layout);
            }
        }
        bank_sums(pass, sums, layout);
    }
}

INLINE floats lane_values(const float *values, enum layout layout) {
    return layout == ONE_ROOT ? splat(values[0]) : *(const floats *)values;
}

INLINE void sweep_as(struct block *block, struct sweep_sums *sums, enum layout layout) {
    struct pass pass = {.base = lane_values(block->bases, layout),
                        .relaxation = lane_values(block->relaxations, layout),
                        .leaf_drag = lane_values(block->leaf_drags, layout)};
    *sums = (struct sweep_sums){0};
    relax_rows(&pass, block, 0, block->rows->first_leaf, sums, layout);
    /* A leaf is solved outright, so no strain is left on it. */
    *(floats *)sums->strain = pass.strain;
    pass.relaxation = smaller(pass.relaxation, splat(1));
    relax_rows(&pass, block, block->rows->first_leaf, block->rows->count, sums, layout);
    *(floats *)sums->lowest = pass.lowest;
}

static void sweep(struct block *block, struct sweep_sums *sums) {
    if (block->lanes == 1)
        sweep_as(block, sums, ONE_ROOT);
    else if (block->rows->neighbours)
        sweep_as(block, sums, SPARSE);
    else
        sweep_as(block, sums, MATRIX);
}

INLINE doubles widen(const float *values) {
    doubles wide = {0};
    for (size_t i = 0; i < HALF; i++) wide[i] = values[i];
    return wide;
}

INLINE doubles wide_splat(double value) {
    return value - (doubles){0};
}

INLINE doubles wide_magnitude(doubles values) {
    return (doubles)((double_masks)values & INT64_MAX);
}

/* The sum of all lanes, in each lane. */
INLINE doubles wide_total(doubles values) {
#define ACROSS_1(lane) ((lane) ^ 1)
#define ACROSS_2(lane) ((lane) ^ 2)
#define ACROSS_4(lane) ((lane) ^ 4)
#if LANES >= 16
    values += __builtin_shufflevector(values, values, EACH_HALF_LANE(ACROSS_4));
#endif
#if LANES >= 8
    values += __builtin_shufflevector(values, values, EACH_HALF_LANE(ACROSS_2));
#endif
    return values + __builtin_shufflevector(values, values, EACH_HALF_LANE(ACROSS_1));
}

struct proof_sums {
    doubles gap, gap_size, loss, slack;
};

INLINE void add_proof_arc(struct proof_sums *sums, doubles w, doubles nonzero_w, doubles other,
                          doubles own, doubles base) {
    doubles x = other + base, t = w * (x / (x + nonzero_w));
    sums->gap += w * (other - own);
    sums->gap_size += w * wide_magnitude(other - own);
    sums->loss += t * x;
    sums->slack += t * t;
}

INLINE doubles tie_doubles(const struct block *block, uint32_t row, enum tie_field field,
                           size_t lane) {
    const double *tie = block_tie(block, row, field);
    return block->lanes == 1 ? wide_splat(tie[0]) : *(const doubles *)(tie + lane);
}

/* Raises `worst` to the row's strain, in the half of the lanes that starts at `lane`. NaN counts as
 * infinity. */
INLINE void note_strain(doubles *worst, const struct block *block, uint32_t row, size_t lane,
                        doubles x, struct proof_sums sums) {
    doubles residual = sums.gap - sums.loss, size = sums.gap_size + sums.loss;
    double_masks live = ~(double_masks){0};
    if (block->tie_of[row]) {
        doubles w = tie_doubles(block, row, TIE_WEIGHT, lane);
        doubles extra = tie_doubles(block, row, TIE_EXTRA, lane);
        live = tie_doubles(block, row, TIE_DRAG, lane) < INFINITY;
        residual += w * w - extra * x;
        size += w * w + wide_magnitude(extra * x);
        sums.slack += w * w;
    }
    doubles doubt = size * (ARC_ROUNDING + rows_degree(block->rows, row) * DBL_EPSILON);
    doubles strain = (wide_magnitude(residual) + doubt) / sums.slack;
    strain = PICK((strain >= 0) & (x > 0), strain, wide_splat(INFINITY));
    *worst = PICK(live & (strain > *worst), strain, *worst);
}

INLINE void prove_lanes(const struct block *block, double *strains, enum layout layout) {
    const struct rows *rows = block->rows;
    doubles bases[2] = {widen(block->bases), widen(block->bases + HALF)}, worst[2] = {0};
    for (uint32_t row = 0; row < rows->count; row++) {
        const float *offsets = block->offsets + (size_t)row * LANES;
        doubles own[2] = {widen(offsets), widen(offsets + HALF)};
        struct proof_sums low = {0}, high = {0};
        for (size_t start = rows->starts[row], at = start; at < rows->starts[row + 1]; at++) {
            doubles w = wide_splat(layout == MATRIX ? rows->rough_weights[at] : rows->weights[at]);
            doubles nonzero_w = w;
            if (layout == MATRIX) nonzero_w += DBL_MIN;
            size_t other = layout == MATRIX ? at - start : rows->neighbours[at];
            offsets = block->offsets + other * LANES;
            add_proof_arc(&low, w, nonzero_w, widen(offsets), own[0], bases[0]);
            add_proof_arc(&high, w, nonzero_w, widen(offsets + HALF), own[1], bases[1]);
        }
        note_strain(&worst[0], block, row, 0, own[0] + bases[0], low);
        note_strain(&worst[1], block, row, HALF, own[1] + bases[1], high);
    }
    memcpy(strains, worst, sizeof worst);
}

static double prove_one_root(const struct block *block) {
    const struct rows *rows = block->rows;
    doubles base = wide_splat(block->bases[0]), worst = {0};
    for (uint32_t row = 0; row < rows->count; row++) {
        doubles own = wide_splat(block->offsets[row]);
        struct proof_sums sums = {0};
        for (size_t at = rows->starts[row], end = rows->starts[row + 1]; at < end; at += HALF) {
            const float *values = block->offsets;
            const uint32_t *indices = rows->neighbours + at;
            doubles others = __builtin_convertvector((half_floats){EACH_HALF_LANE(VALUE)}, doubles);
            doubles w = *(const doubles *)(rows->weights + at);
            double_masks in_row = (double_masks){EACH_HALF_LANE(+)} < (int64_t)(end - at);
            add_proof_arc(&sums, (doubles)(in_row & (double_masks)w), w, others, own, base);
        }
        sums = (struct proof_sums){wide_total(sums.gap), wide_total(sums.gap_size),
                                   wide_total(sums.loss), wide_total(sums.slack)};
        note_strain(&worst, block, row, 0, own + base, sums);
    }
    return worst[0];
}

static void prove(const struct block *block, double *strains) {
    if (block->lanes == 1)
        strains[0] = prove_one_root(block);
    else if (block->rows->neighbours)
        prove_lanes(block, strains, SPARSE);
    else
        prove_lanes(block, strains, MATRIX);
}

static float divide(size_t count) {
    enum { CHAINS = 8 };
    floats chains[CHAINS], sum = {0};
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = __builtin_convertvector(lane_numbers(), floats) + (float)(count % 7 + i + 1);
    for (size_t done = 0; done < count; done += (size_t)CHAINS * LANES)
        for (size_t i = 0; i < CHAINS; i++) chains[i] = 3 / chains[i];
    for (size_t i = 0; i < CHAINS; i++) sum += chains[i];
    return total(sum)[0];
}

const struct kernel KERNEL = {KERNEL_NAME, LANES, sweep, prove, divide};
