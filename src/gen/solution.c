#include "gen/solution.h"

/* Positive doubles sort as their bits do. */
static uint64_t sort_key(double gen) {
    uint64_t bits;
    memcpy(&bits, &gen, sizeof bits);
    return bits;
}

/* For a short list, most entries can be dropped without being sorted. */
static void keep_smallest(keyed_list *list, size_t count) {
    enum { SAMPLE_FACTOR = 16 };
    if (count == 0 || list->count / SAMPLE_FACTOR < 2 * count) return;
    keyed_list sample = {0};
    for (size_t i = 0; i < list->count; i += SAMPLE_FACTOR) VEC_PUSH(&sample, list->items[i]);
    keyed_sort(&sample);
    uint64_t limit = sample.items[count - 1].key;
    size_t kept = 0;
    VEC_EACH (item, list)
        if (item->key <= limit) list->items[kept++] = *item;
    list->count = kept;
    VEC_FREE(&sample);
}

keyed_list solution_order(const struct solution *solution, const bool *wanted, bool without_root,
                          size_t most) {
    keyed_list order = {0};
    for (size_t i = 0; i < solution->count; i++) {
        uint32_t node = solution->nodes[i];
        if ((wanted && !wanted[node]) || (without_root && node == solution->root)) continue;
        VEC_PUSH(&order, (struct keyed){sort_key(solution->gens[i]), i});
    }
    keep_smallest(&order, most);
    keyed_sort(&order);
    if (most && order.count > most) order.count = most;
    return order;
}
