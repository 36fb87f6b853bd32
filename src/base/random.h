/* Repeatable pseudo-random numbers (SplitMix64). Start with `struct random random = {seed};`. */
#pragma once

#include "base/hash.h"

struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random) {
    return hash_number(random->state += 0x9e3779b97f4a7c15U);
}

/* From 0 to bound - 1. */
static inline uint32_t random_below(struct random *random, uint32_t bound) {
    return (uint32_t)(((unsigned __int128)random_next(random) * bound) >> 64);
}

/* From 0 up to, but not including, 1. */
static inline double random_unit(struct random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}
