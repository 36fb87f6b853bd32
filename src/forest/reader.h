/* Reads the committed forests, for queries. Letters that wait in a mailbox are not seen. */
#pragma once

#include "forest/shelf.h"

/* Returns whether to go on. The node lasts until it returns. */
typedef bool node_visitor(void *argument, const struct node *node);

/* Visits the nodes of one host, or of all if `host` is NULL, holding one shard at a time. A host's
 * nodes come together, in the order of their ids. */
void forest_scan(struct state *state, enum shelf_name name, const uint64_t *host,
                 node_visitor *visit, void *argument);

/* Calls `visit` for each of the keys that has a node, reading each shard once. Sorts the keys. */
void forest_look_up(struct state *state, enum shelf_name name, struct node_key *keys, size_t count,
                    node_visitor *visit, void *argument);

/* Shards with deferred work, in the partition of one host or in all. 0 once settled. */
size_t forest_unfinished(struct state *state, const uint64_t *host);
