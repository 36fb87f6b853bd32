#include "recommender/matrix.h"

#include <math.h>

#include "recommender/parameters.h"

#define FIXED_ONE 0x1p30

enum { CELL_BYTES = sizeof(uint32_t) + sizeof(float), ID_BYTES_TYPICAL = 80 };

void matrix_init(struct matrix *matrix, struct scale scale, double like_at, uint64_t seed) {
    *matrix = (struct matrix){.scale = scale};
    matrix->sides[USERS].names.seed = matrix->sides[ITEMS].names.seed = seed;
    matrix->like_at = like_at > scale.high ? INFINITY : matrix_unit(matrix, (float)like_at);
}

void matrix_free(struct matrix *matrix) {
    for (struct side *side = matrix->sides; side < matrix->sides + 2; side++) {
        VEC_EACH (profile, &side->profiles) free(profile->others);
        VEC_FREE(&side->profiles);
        VEC_FREE(&side->draws);
        names_free(&side->names);
    }
}

size_t matrix_memory_bytes(const struct matrix *matrix) {
    size_t nodes = (size_t)matrix_size(matrix, USERS) + matrix_size(matrix, ITEMS);
    return matrix->cell_bytes +
           nodes * (sizeof(struct profile) + sizeof(uint64_t) + ID_BYTES_TYPICAL);
}

uint32_t matrix_node(struct matrix *matrix, enum axis axis, struct bytes id) {
    struct side *side = &matrix->sides[axis];
    uint32_t node = names_add(&side->names, id);
    if (node == side->profiles.count) {
        VEC_PUSH(&side->profiles, (struct profile){0});
        VEC_PUSH(&side->draws, hash_bytes(id, SAMPLE_SEED));
    }
    return node;
}

void matrix_forget(struct matrix *matrix, enum axis axis, uint32_t node) {
    names_forget(&matrix->sides[axis].names, node);
    matrix->sides[axis].draws.items[node] = 0;
}

static float *values_of(const struct profile *profile) {
    return (float *)(profile->others + profile->capacity);
}

static void swap_cells(struct profile *profile, uint32_t a, uint32_t b) {
    uint32_t other = profile->others[a];
    float *values = values_of(profile), value = values[a];
    profile->others[a] = profile->others[b];
    values[a] = values[b];
    profile->others[b] = other;
    values[b] = value;
}

/* A full sample is a heap with the highest draw on top, which is the next to be pushed out. */
static void sift_down(struct profile *profile, const uint64_t *draws, uint32_t at) {
    const uint32_t *others = profile->others;
    for (uint32_t child; (child = 2 * at + 1) < SAMPLE_SIZE; at = child) {
        if (child + 1 < SAMPLE_SIZE && draws[others[child + 1]] > draws[others[child]]) child++;
        if (draws[others[child]] <= draws[others[at]]) return;
        swap_cells(profile, at, child);
    }
}

static void make_heap(struct profile *profile, const uint64_t *draws) {
    for (uint32_t at = SAMPLE_SIZE / 2; at-- > 0;) sift_down(profile, draws, at);
}

static void add_cell(struct matrix *matrix, enum axis axis, uint32_t node, uint32_t other,
                     float value) {
    struct profile *profile = &matrix->sides[axis].profiles.items[node];
    if (profile->count == profile->capacity) {
        uint32_t old = profile->capacity;
        profile->capacity = grown_capacity(old);
        profile->others = memory_resize(profile->others, profile->capacity, CELL_BYTES);
        memmove(values_of(profile), profile->others + old, old * sizeof(float));
        matrix->cell_bytes += (size_t)(profile->capacity - old) * CELL_BYTES;
    }
    uint32_t at = profile->count++;
    profile->others[at] = other;
    values_of(profile)[at] = value;

    const uint64_t *draws = matrix->sides[across(axis)].draws.items;
    if (profile->count == SAMPLE_SIZE) make_heap(profile, draws);
    if (at >= SAMPLE_SIZE && draws[other] < draws[profile->others[0]]) {
        swap_cells(profile, 0, at);
        sift_down(profile, draws, 0);
    }
}

static void remove_cell(struct matrix *matrix, enum axis axis, uint32_t node, uint32_t other,
                        float value) {
    struct profile *profile = &matrix->sides[axis].profiles.items[node];
    /* While another instance's rows arrive, a rating can be here twice for a moment. */
    uint32_t at = 0;
    for (;; at++) {
        at += index_of(profile->others + at, profile->count - at, other);
        INVARIANT(at < profile->count);
        if (values_of(profile)[at] == value) break;
    }
    swap_cells(profile, at, --profile->count);
    if (at >= SAMPLE_SIZE || profile->count < SAMPLE_SIZE) return;

    const uint64_t *draws = matrix->sides[across(axis)].draws.items;
    uint32_t lowest = at;
    for (uint32_t k = SAMPLE_SIZE; k < profile->count; k++)
        if (draws[profile->others[k]] < draws[profile->others[lowest]]) lowest = k;
    swap_cells(profile, at, lowest);
    /* The newcomer's draw is above all others in the sample. */
    for (; at > 0; at = (at - 1) / 2) swap_cells(profile, at, (at - 1) / 2);
}

static void count_rating(struct matrix *matrix, const uint32_t nodes[2], float value, int sign) {
    int64_t fixed = sign * (int64_t)(value * FIXED_ONE);
    matrix->count += sign;
    matrix->sum += fixed;
    matrix->squares += sign * (int64_t)((double)value * value * FIXED_ONE);
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        struct side *side = &matrix->sides[axis];
        struct profile *profile = &side->profiles.items[nodes[axis]];
        profile->sum += fixed;
        if (value >= matrix->like_at) profile->likes += (uint32_t)sign;
        if (profile->count == (sign > 0)) side->active += (uint32_t)sign;
    }
}

void matrix_add(struct matrix *matrix, uint32_t user, uint32_t item, float value) {
    add_cell(matrix, USERS, user, item, value);
    add_cell(matrix, ITEMS, item, user, value);
    count_rating(matrix, (uint32_t[]){user, item}, value, 1);
}

void matrix_remove(struct matrix *matrix, uint32_t user, uint32_t item, float value) {
    remove_cell(matrix, USERS, user, item, value);
    remove_cell(matrix, ITEMS, item, user, value);
    count_rating(matrix, (uint32_t[]){user, item}, value, -1);
}

static double within_unit(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

float matrix_unit(const struct matrix *matrix, float rating) {
    struct scale scale = matrix->scale;
    return (float)within_unit((rating - scale.low) / (scale.high - scale.low));
}

double matrix_rating(const struct matrix *matrix, double value) {
    struct scale scale = matrix->scale;
    return scale.low + within_unit(value) * (scale.high - scale.low);
}

float matrix_mean(const struct matrix *matrix) {
    return matrix->count ? (float)((double)matrix->sum / FIXED_ONE / (double)matrix->count) : 0.5F;
}

float matrix_spread(const struct matrix *matrix) {
    double mean = matrix_mean(matrix), count = (double)matrix->count;
    double deviations = (double)matrix->squares / FIXED_ONE - count * mean * mean;
    return (float)sqrt(((deviations > 0 ? deviations : 0) + SPREAD_PRIOR * SPREAD_PRIOR) /
                       (count + 1));
}

double matrix_node_mean(const struct matrix *matrix, enum axis axis, uint32_t node) {
    const struct profile *profile = matrix_profile(matrix, axis, node);
    return profile->count ? (double)profile->sum / FIXED_ONE / profile->count : matrix_mean(matrix);
}
