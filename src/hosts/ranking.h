/* The hosts closest to some seeds, solved afresh from the stored host graph. So any host can be a
 * seed and any instance can answer, but each call reads the whole graph. */
#pragma once

#include "base/workers.h"
#include "dataflow/state.h"
#include "hosts/topics.h"

struct ranking_request {
    char *const *seeds; /* host names or URLs; with none, the state's own seeds */
    size_t seed_count, default_seeds;
    size_t top; /* hosts in each list, or 0 for all */
    double tolerance;
    struct workers *workers;
};

struct rankings {
    Kith__ClosenessRanking *items; /* one for each seed, in the arena */
    size_t count;
};

/* Fails for a seed that the crawl has not met, and if the tolerance cannot be met. */
MUST_USE bool rank_hosts(struct state *state, const struct ranking_request *request,
                         struct arena *arena, struct rankings *rankings, struct error *error);
