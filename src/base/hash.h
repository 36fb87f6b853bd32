/* Seeded hashing. hash_bytes() decides partitions and stored keys, so it must never change. */
#pragma once

#include "base/bytes.h"

uint64_t hash_bytes(struct bytes bytes, uint64_t seed);

/* Scatters the bits of a number, one to one: the finaliser of SplitMix64. */
static inline uint64_t hash_number(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}
