#include "base/sort.h"

enum { SHORT_RUN = 8 };

static void insertion_sort(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void merge_sort(struct keyed *items, size_t count, struct keyed *scratch) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(items, half, scratch);
    merge_sort(items + half, count - half, scratch);
    memcpy(scratch, items, half * sizeof *items);
    size_t left = 0, right = half;
    /* Keys are mostly hashes, so a branch here would be mispredicted every other time. */
    while (left < half && right < count) {
        bool take_right = items[right].key < scratch[left].key;
        items[left + right - half] = *(take_right ? &items[right] : &scratch[left]);
        right += take_right;
        left += !take_right;
    }
    memcpy(items + left + right - half, scratch + left, (half - left) * sizeof *items);
}

void keyed_sort(keyed_list *list) {
    if (list->count < 2) return;
    VEC_RESERVE(list, list->count + list->count / 2);
    merge_sort(list->items, list->count, list->items + list->count);
}
