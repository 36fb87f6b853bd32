/* What changed when, by the events' own times. Packed, each window is its start and its counts. */
#pragma once

#include "base/map.h"
#include "forest/counters.h"

/* Stored. Links are counted by_type(). */
enum activity_counter {
    ACTIVITY_FETCHES = 0,
    ACTIVITY_PAGES_ADDED = 1,
    ACTIVITY_PAGES_REMOVED = 2,
    ACTIVITY_LINKS_ADDED = 3,
    ACTIVITY_LINKS_REMOVED = 15,
    ACTIVITY_COUNTERS = 27,
};

enum { MINUTE_MS = 60 * 1000, HOUR_MS = 60 * MINUTE_MS };

/* How many of the newest windows with any activity are kept. */
enum {
    HOST_HOURS_KEPT = 24,
    TOTAL_MINUTES_KEPT = 24 * 60,
    TOTAL_HOURS_KEPT = 90 * 24,
};

struct window {
    int64_t start_ms;
    int64_t counts[ACTIVITY_COUNTERS];
    bool changed, stored;
};

/* Set `length_ms`, and zero the rest. */
struct windows {
    int64_t length_ms;
    VEC(struct window) all;
    struct map place_by_start;
};

static inline int64_t window_start(int64_t time_ms, int64_t length_ms) {
    int64_t past = time_ms % length_ms;
    return (int64_t)((uint64_t)time_ms - (uint64_t)(past < 0 ? past + length_ms : past));
}

/* Adds nothing if all its counts are zero. */
void window_pack(const struct window *window, struct buffer *out);

/* Adds packed windows, none longer than these, and marks those that change. */
void windows_add(struct windows *windows, struct bytes packed);
/* Puts the newest first, and forgets all after the first `kept`. Those stay readable, beyond
 * all.count, until the next addition. */
void windows_trim(struct windows *windows, size_t kept);
void windows_pack(const struct windows *windows, struct buffer *out);
void windows_clear(struct windows *windows);
void windows_free(struct windows *windows);
