#include "base/map.h"

#include "base/memory.h"

void map_reserve(struct map *map, size_t count) {
    struct map grown = *map;
    if (grown.capacity == 0) grown.capacity = 8;
    while (3 * count > 2 * grown.capacity) grown.capacity *= 2;
    if (grown.capacity == map->capacity) return;
    grown.slots = NEW_ARRAY(struct map_slot, grown.capacity + 1);
    MAP_EACH (slot, map) *map_probe(&grown, slot->key) = *slot;
    free(map->slots);
    *map = grown;
}

union map_value *map_put(struct map *map, uint64_t key) {
    if (!map->slots || 3 * (map->count + 1) > 2 * map->capacity) map_reserve(map, map->count + 1);
    struct map_slot *slot = map_probe(map, key);
    if (key ? slot->key == 0 : !map->has_zero) {
        *slot = (struct map_slot){.key = key};
        map->has_zero |= key == 0;
        map->count++;
    }
    return &slot->value;
}

void map_remove(struct map *map, uint64_t key) {
    if (!map_find(map, key)) return;
    map->count--;
    if (key == 0) {
        map->has_zero = false;
        return;
    }
    /* Pull back each later entry that the hole would cut off from its home slot. */
    size_t mask = map->capacity - 1, hole = (size_t)(map_probe(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        size_t home = hash_number(map->slots[at].key) & mask;
        if (((at - home) & mask) < ((at - hole) & mask)) continue;
        map->slots[hole] = map->slots[at];
        hole = at;
    }
    map->slots[hole].key = 0;
}

void map_clear(struct map *map) {
    /* Wiping a table that one burst made huge would cost that much every time. */
    if (!map->slots || map->capacity > 16 * map->count + 64) {
        map_free(map);
        return;
    }
    memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
    map->has_zero = false;
}

void map_free(struct map *map) {
    free(map->slots);
    *map = (struct map){0};
}

struct map_slot *map_next(const struct map *map, struct map_slot *previous) {
    if (!map->slots) return NULL;
    struct map_slot *slot = previous ? previous + 1 : map->slots, *end = map->slots + map->capacity;
    while (slot < end && slot->key == 0) slot++;
    return slot < end || (slot == end && map->has_zero) ? slot : NULL;
}
