#include "forest/activity.h"

void window_pack(const struct window *window, struct buffer *out) {
    size_t start = out->size, next = 0;
    wire_add_signed(out, window->start_ms);
    for (size_t i = 0; i < ACTIVITY_COUNTERS; i++)
        counts_pack_one(out, &next, i, window->counts[i]);
    counts_pack_end(out);
    if (next == 0) out->size = start;
}

void windows_add(struct windows *windows, struct bytes packed) {
    while (packed.size) {
        int64_t start_ms = window_start(wire_take_signed(&packed), windows->length_ms), amount;
        union map_value *place = map_put(&windows->place_by_start, (uint64_t)start_ms);
        if (place->number == 0) {
            VEC_PUSH(&windows->all, (struct window){.start_ms = start_ms});
            place->number = windows->all.count;
        }
        struct window *window = &windows->all.items[place->number - 1];
        window->changed = true;
        for (size_t next = 0; counts_take_one(&packed, &next, &amount);) {
            INVARIANT(next <= ACTIVITY_COUNTERS);
            window->counts[next - 1] += amount;
        }
    }
}

static int newest_first(const void *left, const void *right) {
    const struct window *a = left, *b = right;
    return (a->start_ms < b->start_ms) - (a->start_ms > b->start_ms);
}

void windows_trim(struct windows *windows, size_t kept) {
    if (windows->all.count == 0) return;
    qsort(windows->all.items, windows->all.count, sizeof(struct window), newest_first);
    if (windows->all.count > kept) windows->all.count = kept;
    map_clear(&windows->place_by_start);
    for (size_t i = 0; i < windows->all.count; i++)
        map_put(&windows->place_by_start, (uint64_t)windows->all.items[i].start_ms)->number = i + 1;
}

void windows_pack(const struct windows *windows, struct buffer *out) {
    VEC_EACH (window, &windows->all) window_pack(window, out);
}

void windows_clear(struct windows *windows) {
    windows->all.count = 0;
    map_clear(&windows->place_by_start);
}

void windows_free(struct windows *windows) {
    VEC_FREE(&windows->all);
    map_free(&windows->place_by_start);
}
