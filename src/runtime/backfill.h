/* Whether an engine is in a backfill: catching up, or working off the backlog that this left.
 * Zeroed, it is not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct backfill {
    bool is_on;
    bool has_overflowed;     /* the caches */
    unsigned liveness;       /* evidence of live traffic, since it last was catching up */
    size_t live_cache_bytes; /* when it began */
};

/* How things stand after a commit. */
struct backfill_signs {
    bool catching_up, had_input, had_routed_records, has_backlog;
    size_t cache_bytes;
};

void backfill_note(struct backfill *backfill, struct backfill_signs signs, size_t memory_bytes);
