/* The rows of the host graph and of the seeds, in memory. Zeroed but for `state`, it is empty.
 *
 * Taking in a row changes neither `graph` nor any GEN. The pairs of hosts that it changed only join
 * a list, for when there is time. If they become many, the graph is built anew instead. */
#pragma once

#include "dataflow/state.h"
#include "hosts/links.h"
#include "hosts/topics.h"

#define HOST_NONE UINT32_MAX

struct graph_host {
    char *name; /* empty until its own row has come */
    uint64_t hash;
    bool crawled, restated;
    int64_t first_time_ms;
    uint64_t first_position;
};

typedef VEC(uint32_t) host_list;

struct host_graph {
    struct state *state;
    struct graph graph;
    VEC(struct graph_host) hosts; /* by node; a host keeps its node until the graph is freed */
    struct host_links links;
    /* If `graph` is built, or being built, it lacks only the changes to these pairs. */
    bool is_built;
    host_pairs pending;
    host_list restated; /* hosts that were named, or became or ceased to be crawled */

    struct map node_by_hash;
    struct map seed_flags; /* by node */
    size_t chosen_seeds;   /* configured, or added by an event */
    size_t name_bytes;
    /* Counts whatever may change the choice of seeds. */
    uint64_t seeds_version;
    /* A host that is crawled no later than this one may displace a default seed. */
    struct graph_host last_default;
    struct arena names, arena;
};

/* Takes in a row of host_graph_table or seed_table, or its tombstone. */
void host_graph_apply(struct host_graph *hosts, const struct topic *table, struct bytes key,
                      struct bytes value);
/* The same for the stored rows of one partition. */
void host_graph_load(struct host_graph *hosts, const struct topic *table, uint32_t partition);

/* HOST_NONE if no row has named the host with this hash. */
uint32_t host_graph_find(const struct host_graph *hosts, uint64_t hash);
/* The node of a canonical host, which is added if it is new. */
uint32_t host_graph_node(struct host_graph *hosts, const char *name);

/* Does a slice of building `graph` anew, and returns whether that was the last. */
bool host_graph_build(struct host_graph *hosts);
/* Brings a pair that was taken off `pending` up to date in `graph`. Gives the edge's weights. */
void host_graph_update(struct host_graph *hosts, struct host_pair pair, double *old_weight,
                       double *weight);

/* Those that are configured or were added by an event. If there are none, the first `defaults`
 * hosts crawled, leaving out any that an event deleted. Free the list. */
host_list host_graph_seeds(struct host_graph *hosts, size_t defaults);

size_t host_graph_memory_bytes(const struct host_graph *hosts);
void host_graph_free(struct host_graph *hosts);
