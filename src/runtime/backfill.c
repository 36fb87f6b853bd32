#include "runtime/backfill.h"

/* A few commits with input end a backfill. Routed records alone take many more, as they may come
 * from another instance that is still finishing it. */
enum { LIVENESS_ENOUGH = 100, LIVENESS_OF_INPUT = 20 };

void backfill_note(struct backfill *backfill, struct backfill_signs signs, size_t memory_bytes) {
    backfill->liveness += signs.had_input ? LIVENESS_OF_INPUT : signs.had_routed_records;
    if (signs.catching_up) backfill->liveness = 0;
    backfill->is_on = signs.catching_up || (backfill->is_on && signs.has_backlog &&
                                            backfill->liveness < LIVENESS_ENOUGH);
    if (backfill->is_on)
        backfill->has_overflowed |=
            signs.cache_bytes > backfill->live_cache_bytes + memory_bytes / 16;
    else
        *backfill = (struct backfill){.live_cache_bytes = signs.cache_bytes};
}
