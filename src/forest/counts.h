/* Many counters, of which few are in use at a time. Zeroed, they are all zero. Packed, they are a
 * step to the next index and a value for each that is not zero, and then a step of 0. */
#pragma once

#include "forest/wire.h"

enum { COUNTS_MAX = 2048 };

struct counts {
    uint64_t words_in_use;            /* a bit for each word of `in_use` */
    uint64_t in_use[COUNTS_MAX / 64]; /* a bit for each value that was added to */
    int64_t values[COUNTS_MAX];
};

static inline void counts_add(struct counts *counts, size_t index, int64_t amount) {
    counts->values[index] += amount;
    counts->in_use[index / 64] |= UINT64_C(1) << index % 64;
    counts->words_in_use |= UINT64_C(1) << index / 64;
}

/* The first index from `from` on that is in use, or COUNTS_MAX. */
static inline size_t counts_next(const struct counts *counts, size_t from) {
    if (from >= COUNTS_MAX) return COUNTS_MAX;
    uint64_t bits = counts->in_use[from / 64] >> from % 64;
    if (bits) return from + (size_t)__builtin_ctzll(bits);
    uint64_t words = counts->words_in_use >> (from / 64 + 1);
    if (!words) return COUNTS_MAX;
    size_t word = from / 64 + 1 + (size_t)__builtin_ctzll(words);
    return word * 64 + (size_t)__builtin_ctzll(counts->in_use[word]);
}

/* A loop header: `for (COUNTS_IN_USE(index, counts))`. */
#define COUNTS_IN_USE(index, counts)                                                               \
    size_t(index) = counts_next((counts), 0);                                                      \
    (index) < COUNTS_MAX;                                                                          \
    (index) = counts_next((counts), (index) + 1)

void counts_clear(struct counts *counts);
void counts_pack(const struct counts *counts, struct buffer *out);
/* Takes packed counts off `in`, and adds them. An empty `in` holds none. */
void counts_take(struct counts *counts, struct bytes *in);

/* For packing a few counters directly. Indexes must ascend, and `*next` starts at 0. */
static inline void counts_pack_one(struct buffer *out, size_t *next, size_t index, int64_t value) {
    if (value == 0) return;
    wire_add(out, index + 1 - *next);
    wire_add_signed(out, value);
    *next = index + 1;
}

static inline void counts_pack_end(struct buffer *out) {
    wire_add(out, 0);
}

/* The reverse, with `*next` starting at 0: false at the end, else the index is `*next` - 1. */
static inline bool counts_take_one(struct bytes *in, size_t *next, int64_t *value) {
    size_t step = in->size ? wire_take(in) : 0;
    if (step == 0) return false;
    *next += step;
    *value = wire_take_signed(in);
    return true;
}
