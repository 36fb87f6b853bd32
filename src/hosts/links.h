/* The blocks of table.h in memory: how many links go from one host to another, by the hosts'
 * nodes. An edge takes 8 bytes. Zeroed, there are none. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "gen/graph.h"

struct link_count {
    uint32_t target, links;
};

struct link_block {
    uint32_t source, count;
    struct link_count edges[];
};

struct host_pair {
    uint32_t a, b;
};

typedef VEC(struct host_pair) host_pairs;

struct host_links {
    struct map blocks;
    VEC(uint8_t) deepest_levels; /* by source */
    VEC(uint32_t) old_links;     /* by target; all zero between calls */
    size_t edges;
    /* A build that is under way keeps the blocks that are replaced meanwhile. */
    struct graph_build *build;
    size_t replaced_edges;
};

/* For the caller to fill. */
struct link_block *link_block_new(uint32_t source, size_t count);

/* Takes the block, which replaces the one with its source and number. Its targets are below
 * `nodes`. Adds the pairs whose links have changed to `changed`, unless that is NULL. */
void host_links_put(struct host_links *links, uint64_t number, struct link_block *block,
                    size_t nodes, host_pairs *changed);

/* In one direction. */
uint64_t host_links_between(const struct host_links *links, uint32_t source, uint32_t target,
                            uint64_t target_hash);

/* Of an edge with this many links in both directions. */
double weight_of_links(double links);
/* Does a slice of filling an empty graph with the edges as they were at the first slice, and
 * returns whether that was the last. It takes a small part of the time that they would one by one.
 */
bool host_links_build(struct host_links *links, size_t nodes, struct graph *graph);
/* Drops what an unfinished build holds, if there is one. */
void host_links_end_build(struct host_links *links);

size_t host_links_memory_bytes(const struct host_links *links);
void host_links_free(struct host_links *links);
