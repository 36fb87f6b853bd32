/* Changes in how many of a host's external links end at a crawled page. The pages' partition finds
 * them, and owes them to the linking hosts. Zeroed, there are none.
 *
 * In a backfill nearly every inlink brings one, so they are summed over many commits. Each commit
 * stores its part as one row meanwhile. */
#pragma once

#include "forest/edges.h"

struct credits {
    /* Of the rows, by host:  | static links:32 | all links:32 |, summed as one signed number. */
    struct map sums;
    /* The others, as a run of edges whose links are ±1, or ±2 if static. */
    struct buffer news;
    uint32_t rows;
};

static inline void credits_add(struct credits *credits, uint64_t host, uint32_t tag, int sign) {
    edge_add(&credits->news, (struct edge){host, tag & TAG_STATIC ? 2 * sign : sign});
}

struct forest;

void credits_load(struct forest *forest);
/* With `may_wait`, only once they have become many. */
void credits_send(struct forest *forest, bool may_wait);
/* Stages those that are still unsent. */
void credits_store(struct forest *forest);
void credits_free(struct credits *credits);
