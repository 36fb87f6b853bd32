/* The host graph, an edge at a time. One pass finds the hosts to name, and a second lists them. */
#include "forest/edges.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"
#include "proto/host_graph.pb-c.h"

struct listing {
    message_visitor *visit;
    void *argument;
    struct map names; /* by the host's hash */
};

static bool note_hosts(void *names, const struct node *block) {
    map_put(names, block->key.host);
    for (struct bytes run = edges_of(block); run.size;) map_put(names, edge_take(&run).target);
    return true;
}

static char *name_of(const struct listing *listing, uint64_t host) {
    const union map_value *name = map_find(&listing->names, host);
    return name && name->pointer ? name->pointer : "(pending)";
}

static bool list_block(void *argument, const struct node *block) {
    const struct listing *listing = argument;
    Kith__HostEdge row = KITH__HOST_EDGE__INIT;
    row.source = name_of(listing, block->key.host);
    for (struct bytes run = edges_of(block); run.size;) {
        struct edge edge = edge_take(&run);
        row.target = name_of(listing, edge.target);
        row.links = (uint64_t)edge.links;
        listing->visit(listing->argument, &row.base);
    }
    return true;
}

void inspect_host_edges(struct state *state, const struct bytes *host, message_visitor *visit,
                        void *argument) {
    struct listing listing = {.visit = visit, .argument = argument};
    struct arena arena = {0};
    scan_scope(state, SHELF_EDGES, host, note_hosts, &listing.names);
    name_hosts(state, &listing.names, &arena);
    scan_scope(state, SHELF_EDGES, host, list_block, &listing);
    map_free(&listing.names);
    arena_free(&arena);
}
