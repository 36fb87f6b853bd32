/* Solutions as the lines that `kith gen` prints. */
#pragma once

#include "base/buffer.h"
#include "edges/network.h"
#include "gen/solver.h"

struct listing_config {
    bool with_root;     /* lines start with the root's name */
    const bool *wanted; /* by node, or NULL for all */
    size_t closest;     /* the most lines for a root, which is then left out; 0 for no limit */
    int digits;
};

/* One line to be: the closeness that `node` feels towards the root, and perhaps the reverse. */
struct listing_entry {
    uint32_t node;
    double gen;
    double reverse; /* NaN if it is not shown */
};

typedef VEC(struct listing_entry) listing_entries;

/* The network's names must not change while it is open. Any thread may use it. */
struct listing *listing_open(const struct network *network, struct listing_config config);
void listing_close(struct listing *listing);

/* The wanted nodes, closest first. */
listing_entries listing_select(const struct listing *listing, const struct solution *solution);
void listing_format(const struct listing *listing, uint32_t root, const listing_entries *entries,
                    struct buffer *out);
/* The name, safe for a line of a table. */
struct bytes listing_name(const struct listing *listing, uint32_t node);
