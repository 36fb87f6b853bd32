/* A node for each block of hosts/table.h, with the block's number as its id. Its value, like the
 * body of a letter to it, is a run of edges. A block that was replaced passes its letters on. */
#pragma once

#include "forest/tally.h"

extern const struct node_type edge_block_type;

struct edge {
    uint64_t target;
    int64_t links;
};

static inline void edge_add(struct buffer *out, struct edge edge) {
    wire_add_hash(out, edge.target);
    wire_add_signed(out, edge.links);
}

static inline struct edge edge_take(struct bytes *in) {
    uint64_t target = wire_take_hash(in);
    return (struct edge){target, wire_take_signed(in)};
}

/* The run of edges that a block holds. */
struct bytes edges_of(const struct node *block);

/* These take pairs of a target and its links. The first leaves each target once and in order,
 * unless its links come to none. */
void edges_sum(keyed_list *edges);
void edges_send(struct forest *forest, struct node_key block, const struct keyed *changes,
                size_t count);
