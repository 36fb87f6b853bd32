#include "recommender/best.h"

void best_start(struct best *best, const struct names *names, size_t wanted, float floor) {
    VEC_RESERVE(&best->kept, 2 * wanted + 1);
    best->kept.count = 0;
    best->names = names;
    best->wanted = wanted;
    best->floor = floor;
}

static inline bool beats(const struct names *names, struct scored a, struct scored b) {
    if (__builtin_expect(a.score == b.score, 0))
        return strcmp(names_text(names, a.node), names_text(names, b.node)) < 0;
    return a.score > b.score;
}

/* Moves a pivot to its final place, which it returns, with all that beat it in front. There is no
 * branch on the comparison, as half of those would be mispredicted. */
static size_t split(const struct names *names, struct scored *items, size_t count) {
    size_t chosen = hash_number(count + items[0].node) % count, front = 0;
    struct scored pivot = items[chosen];
    items[chosen] = items[count - 1];
    for (size_t i = 0; i + 1 < count; i++) {
        struct scored item = items[i];
        items[i] = items[front];
        items[front] = item;
        front += beats(names, item, pivot);
    }
    items[count - 1] = items[front];
    items[front] = pivot;
    return front;
}

void best_trim(struct best *best) {
    if (best->kept.count <= best->wanted) return;
    struct scored *items = best->kept.items;
    for (size_t low = 0, high = best->kept.count;;) {
        size_t at = low + split(best->names, items + low, high - low);
        if (at == best->wanted) break;
        if (at < best->wanted)
            low = at + 1;
        else
            high = at;
    }
    best->floor = items[best->wanted].score;
    best->kept.count = best->wanted;
}

static void sort(const struct names *names, struct scored *items, size_t count) {
    while (count > 1) {
        size_t at = split(names, items, count);
        sort(names, items + at + 1, count - at - 1);
        count = at;
    }
}

void best_sort(struct best *best) {
    best_trim(best);
    sort(best->names, best->kept.items, best->kept.count);
}
