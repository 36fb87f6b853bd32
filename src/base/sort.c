#include "base/sort.h"

enum { SHORT_RUN = 16, BUCKET_BITS_MAX = 11 };

/* Counts the items before each, which takes no branch that could be mispredicted. */
static void rank_sort(const struct keyed *from, size_t count, struct keyed *to) {
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < i; j++) rank += from[j].key <= from[i].key;
        for (size_t j = i + 1; j < count; j++) rank += from[j].key < from[i].key;
        to[rank] = from[i];
    }
}

static void insertion_sort(const struct keyed *from, size_t count, struct keyed *to) {
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && to[at - 1].key > from[i].key; at--) to[at] = to[at - 1];
        to[at] = from[i];
    }
}

/* Deals the items into buckets by their keys' highest differing bits. Keys are mostly hashes, so
 * that leaves each close to its place. */
static void radix_sort(struct keyed *items, size_t count, struct keyed *scratch) {
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) differing |= items[i].key ^ items[0].key;
    if (!differing) return;
    int key_bits = 64 - __builtin_clzll(differing), bits = 64 - __builtin_clzll(count);
    if (bits > BUCKET_BITS_MAX) bits = BUCKET_BITS_MAX;
    int shift = key_bits > bits ? key_bits - bits : 0;
    size_t buckets = (size_t)1 << bits, ends[(1 << BUCKET_BITS_MAX) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) ends[(items[i].key >> shift & (buckets - 1)) + 1]++;
    size_t fullest = 0;
    for (size_t bucket = 1; bucket <= buckets; bucket++) {
        if (ends[bucket] > fullest) fullest = ends[bucket];
        ends[bucket] += ends[bucket - 1];
    }
    for (size_t i = 0; i < count; i++)
        scratch[ends[items[i].key >> shift & (buckets - 1)]++] = items[i];
    for (size_t bucket = 0, start = 0; fullest > SHORT_RUN && bucket < buckets;
         start = ends[bucket++])
        if (ends[bucket] - start > SHORT_RUN)
            radix_sort(scratch + start, ends[bucket] - start, items + start);
    insertion_sort(scratch, count, items);
}

void keyed_sort(keyed_list *list) {
    if (list->count < 2) return;
    VEC_RESERVE(list, 2 * list->count);
    struct keyed *scratch = list->items + list->count;
    if (list->count > SHORT_RUN) {
        radix_sort(list->items, list->count, scratch);
        return;
    }
    memcpy(scratch, list->items, list->count * sizeof *scratch);
    rank_sort(scratch, list->count, list->items);
}
