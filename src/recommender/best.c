#include "recommender/best.h"

#include <math.h>

enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS, INSERTION_MAX = 12, ROOM_MIN = 128 };

void best_start(struct best *best, const struct names *names, size_t wanted, float floor) {
    best->room = 3 * wanted + ROOM_MIN;
    /* The second half is scratch space. */
    VEC_RESERVE(&best->kept, 2 * best->room);
    best->kept.count = 0;
    best->names = names;
    best->wanted = wanted;
    best->floor = wanted ? floor : INFINITY;
}

/* Floats that are not negative are in the order of their bits. */
static inline int32_t bits_of(struct scored item) {
    int32_t bits;
    memcpy(&bits, &item.score, sizeof bits);
    return bits & INT32_MAX;
}

static int by_id(const void *left, const void *right, void *names) {
    const struct scored *a = left, *b = right;
    return strcmp(names_text(names, a->node), names_text(names, b->node));
}

static void insertion_sort(const struct names *names, struct scored *items, size_t count) {
    for (size_t k = 1; k < count; k++) {
        struct scored item = items[k], *at = items + k;
        for (; at > items && at[-1].score <= item.score; at--) {
            if (at[-1].score == item.score && by_id(at - 1, &item, (void *)names) < 0) break;
            *at = at[-1];
        }
        *at = item;
    }
}

/* Brings the right items to places `first` up to `end`, in order, with all better ones before them
 * and all worse ones after. It deals them into buckets, as comparing them would mostly stall on
 * mispredicted branches, and goes on in those buckets that matter. */
static void order(const struct best *best, size_t start, size_t count, size_t first, size_t end) {
    struct scored *items = best->kept.items + start, *scratch = best->kept.items + best->room;
    if (count <= INSERTION_MAX) {
        insertion_sort(best->names, items, count);
        return;
    }
    int32_t top = 0, bottom = INT32_MAX;
    for (size_t k = 0; k < count; k++) {
        int32_t bits = bits_of(items[k]);
        top = bits > top ? bits : top;
        bottom = bits < bottom ? bits : bottom;
    }
    if (top == bottom) {
        qsort_r(items, count, sizeof *items, by_id, (void *)best->names);
        return;
    }
    int shift = 32 - __builtin_clz((uint32_t)(top - bottom) | (BUCKETS - 1)) - BUCKET_BITS;
    uint32_t ends[BUCKETS] = {0};
    for (size_t k = 0; k < count; k++) ends[(top - bits_of(scratch[k] = items[k])) >> shift]++;
    for (uint32_t bucket = 0, sum = 0; bucket < BUCKETS; bucket++) {
        sum += ends[bucket];
        ends[bucket] = sum - ends[bucket];
    }
    for (size_t k = 0; k < count; k++)
        items[ends[(top - bits_of(scratch[k])) >> shift]++] = scratch[k];
    for (size_t bucket = 0, from = 0; bucket < BUCKETS && start + from < end; from = ends[bucket++])
        if (start + ends[bucket] > first && ends[bucket] - from > 1)
            order(best, start + from, ends[bucket] - from, first, end);
}

void best_trim(struct best *best) {
    if (best->kept.count <= best->wanted) return;
    order(best, 0, best->kept.count, best->wanted - 1, best->wanted);
    best->kept.count = best->wanted;
    best->floor = best->kept.items[best->wanted - 1].score;
}

void best_sort(struct best *best) {
    best_trim(best);
    order(best, 0, best->kept.count, 0, best->kept.count);
}
