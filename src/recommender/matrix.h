/* The current ratings, by user and by item. The two sides are alike, so what is written for one
 * serves the other. A node is a user or an item, numbered on its own side.
 *
 * Ratings are held as units: 0 at the bottom of the scale, and 1 at the top. */
#pragma once

#include <wchar.h>

#include "base/names.h"
#include "events/scale.h"

enum axis { USERS, ITEMS };

static inline enum axis across(enum axis axis) {
    return axis == USERS ? ITEMS : USERS;
}

/* What a blockbuster or a bot costs is bounded by looking only at this many of its ratings: those
 * whose other ids have the lowest hashes, which is the same set in whatever order they came. */
enum { SAMPLE_SIZE = 1024, SAMPLE_SEED = 0 };

/* One node's ratings, in no order, except that the sample comes first. */
struct cells {
    const uint32_t *others;
    const float *values;
    uint32_t count;
};

struct profile {
    uint32_t *others; /* `capacity` of them, then as many values */
    uint32_t count, capacity;
    int64_t sum; /* in fixed point, so that taking a rating back leaves no trace */
    uint32_t likes;
};

struct side {
    struct names names;
    VEC(struct profile) profiles;
    VEC(uint64_t) draws; /* the hashes that decide samples */
    uint32_t active;     /* nodes that have a rating */
};

struct matrix {
    struct side sides[2];
    struct scale scale;
    float like_at;
    int64_t count, sum, squares;
    size_t cell_bytes;
};

/* `like_at` is on the scale. */
void matrix_init(struct matrix *matrix, struct scale scale, double like_at, uint64_t seed);
void matrix_free(struct matrix *matrix);
size_t matrix_memory_bytes(const struct matrix *matrix);

/* The id's number, which is new if the id is. */
uint32_t matrix_node(struct matrix *matrix, enum axis axis, struct bytes id);
/* Drops the id of a node that has no ratings. If the id comes back, it gets a new number. */
void matrix_forget(struct matrix *matrix, enum axis axis, uint32_t node);
void matrix_add(struct matrix *matrix, uint32_t user, uint32_t item, float value);
/* The rating must be there, with this value. */
void matrix_remove(struct matrix *matrix, uint32_t user, uint32_t item, float value);

float matrix_unit(const struct matrix *matrix, float rating);
/* Back to the scale, and held within it. */
double matrix_rating(const struct matrix *matrix, double value);

/* The mean and standard deviation of all ratings. Both have a value even with none. */
float matrix_mean(const struct matrix *matrix);
float matrix_spread(const struct matrix *matrix);
/* The overall mean if the node has no ratings. */
double matrix_node_mean(const struct matrix *matrix, enum axis axis, uint32_t node);

static inline uint32_t matrix_size(const struct matrix *matrix, enum axis axis) {
    return (uint32_t)matrix->sides[axis].profiles.count;
}

/* Empty once it is forgotten. */
static inline char *matrix_id(const struct matrix *matrix, enum axis axis, uint32_t node) {
    char *id = names_text(&matrix->sides[axis].names, node);
    return id ? id : "";
}

/* NAME_NONE if the id is unknown. */
static inline uint32_t matrix_find(const struct matrix *matrix, enum axis axis, struct bytes id) {
    return names_find(&matrix->sides[axis].names, id);
}

/* NAME_NONE has an empty one. */
static inline const struct profile *matrix_profile(const struct matrix *matrix, enum axis axis,
                                                   uint32_t node) {
    static const struct profile empty;
    return node == NAME_NONE ? &empty : &matrix->sides[axis].profiles.items[node];
}

static inline struct cells matrix_cells(const struct matrix *matrix, enum axis axis,
                                        uint32_t node) {
    const struct profile *profile = matrix_profile(matrix, axis, node);
    if (!profile->others) return (struct cells){0};
    return (struct cells){profile->others, (const float *)(profile->others + profile->capacity),
                          profile->count};
}

static inline struct cells cells_sample(struct cells cells) {
    if (cells.count > SAMPLE_SIZE) cells.count = SAMPLE_SIZE;
    return cells;
}

/* Starts to load the first cells, after which the processor sees the pattern and goes on itself. */
static inline void cells_prefetch(struct cells cells) {
    enum { PER_LINE = 16, MOST = 16 * PER_LINE };
    for (uint32_t k = 0; k < cells.count && k < MOST; k += PER_LINE) {
        __builtin_prefetch(cells.others + k);
        __builtin_prefetch(cells.values + k);
    }
}

/* Where `wanted` first stands, or `count`. The C library's search uses the widest vectors. */
static inline uint32_t index_of(const uint32_t *numbers, uint32_t count, uint32_t wanted) {
    _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemchr() must compare 32 bits");
    const wchar_t *found = count ? wmemchr((const wchar_t *)numbers, (wchar_t)wanted, count) : NULL;
    return found ? (uint32_t)((const uint32_t *)found - numbers) : count;
}

/* The next capacity of one of very many arrays, where doubling would waste too much. */
static inline uint32_t grown_capacity(uint32_t capacity) {
    return capacity + (capacity < 16 ? 4 : capacity / 4);
}
