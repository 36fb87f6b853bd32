/* The one hash table: 64-bit keys to numbers or pointers, by linear probing. Zeroed, it is empty.
 * A pointer to a value lasts until the next map_put() or map_remove(). */
#pragma once

#include "base/hash.h"

union map_value {
    uint64_t number;
    int64_t delta;
    double real;
    void *pointer;
};

struct map_slot {
    uint64_t key;
    union map_value value;
};

/* Key 0 marks a free slot, so an entry with that key stands apart, in slots[capacity]. */
struct map {
    struct map_slot *slots;
    size_t count, capacity;
    bool has_zero;
};

/* The slot that holds `key`, or the free one where it would go. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t key) {
    if (key == 0) return &map->slots[map->capacity];
    size_t mask = map->capacity - 1, at = hash_number(key) & mask;
    while (map->slots[at].key != key && map->slots[at].key != 0) at = (at + 1) & mask;
    return &map->slots[at];
}

/* NULL if the key is absent. */
static inline union map_value *map_find(const struct map *map, uint64_t key) {
    if (!map->slots) return NULL;
    struct map_slot *slot = map_probe(map, key);
    return (key ? slot->key != 0 : map->has_zero) ? &slot->value : NULL;
}

/* The key's value, which is zero if the key is new. */
__attribute__((returns_nonnull)) union map_value *map_put(struct map *map, uint64_t key);
/* Makes room for so many entries in all. */
void map_reserve(struct map *map, size_t count);
void map_remove(struct map *map, uint64_t key);
void map_clear(struct map *map);
void map_free(struct map *map);

struct map_slot *map_next(const struct map *map, struct map_slot *previous);

/* Declares `slot` as a pointer to each entry, in no particular order. */
#define MAP_EACH(slot, map)                                                                        \
    for (struct map_slot * (slot) = map_next((map), NULL); (slot); (slot) = map_next((map), (slot)))
