/* Changes in how many of a host's external links end at a crawled page. The pages' partition finds
 * them, and owes them to the linking hosts. Zeroed, there are none.
 *
 * In a backfill nearly every inlink brings one, so they are summed over many commits. Each commit
 * stores its part as one row meanwhile. */
#pragma once

#include "base/map.h"
#include "forest/letter.h"

struct credits {
    /* By host:  | static links:32 | all links:32 |, summed as one signed number. */
    struct map stored, news;
    uint32_t rows;
};

static inline void credits_add(struct credits *credits, uint64_t host, uint32_t tag, int sign) {
    map_put(&credits->news, host)->delta += sign * (tag & TAG_STATIC ? 1 + (INT64_C(1) << 32) : 1);
}

struct forest;

void credits_load(struct forest *forest);
/* With `may_wait`, only once they have become many. */
void credits_send(struct forest *forest, bool may_wait);
/* Stages those that are still unsent. */
void credits_store(struct forest *forest);
void credits_free(struct credits *credits);
