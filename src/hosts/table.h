/* The host graph as it is shared: the forests write it, and closeness reads it.
 *
 * A row for each pair of hosts would cost more than the links themselves, so a host's edges are
 * kept in blocks. They start in FIRST_BLOCK. A block that grows too large is replaced by four,
 * which share out its targets by the next two bits of their hashes. */
#pragma once

#include "dataflow/topic.h"
#include "proto/host_graph.pb-c.h"

/* A row's key tells its message. Hashes are of the canonical host, with the state's seed. */
enum { HOST_FACTS_KEY_BYTES = 8, EDGE_BLOCK_KEY_BYTES = 16 };

extern const struct topic host_graph_table;

/* A block's number is a 1, followed by the bits that its targets start with. */
enum { FIRST_BLOCK = 1, BLOCK_CHILDREN = 4 };

static inline unsigned block_level(uint64_t block) {
    return (63 - (unsigned)__builtin_clzll(block)) / 2;
}

static inline uint64_t block_child(uint64_t block, uint64_t target) {
    return block * BLOCK_CHILDREN + (target << 2 * block_level(block) >> 62);
}
