#include "hosts/graph.h"

#include "hosts/table.h"

/* Building the graph costs as much as updating this share of its edges one by one. */
enum { PENDING_DIVISOR = 16, PENDING_MIN = 10000 };

enum { SEED_CHOSEN = 1, SEED_REFUSED = 2 };

uint32_t host_graph_find(const struct host_graph *hosts, uint64_t hash) {
    const union map_value *found = map_find(&hosts->node_by_hash, hash);
    return found ? (uint32_t)found->number : HOST_NONE;
}

static void restate(struct host_graph *hosts, uint32_t node) {
    if (!hosts->hosts.items[node].restated) VEC_PUSH(&hosts->restated, node);
    hosts->hosts.items[node].restated = true;
}

static uint32_t node_of(struct host_graph *hosts, uint64_t hash, const char *name) {
    uint32_t node = host_graph_find(hosts, hash);
    if (node == HOST_NONE) {
        node = (uint32_t)hosts->hosts.count;
        map_put(&hosts->node_by_hash, hash)->number = node;
        VEC_PUSH(&hosts->hosts, (struct graph_host){.name = "", .hash = hash});
    }
    if (!name || *hosts->hosts.items[node].name) return node;
    hosts->hosts.items[node].name = arena_text(&hosts->names, bytes_of(name));
    hosts->name_bytes += strlen(name) + sizeof(uint64_t);
    restate(hosts, node);
    return node;
}

uint32_t host_graph_node(struct host_graph *hosts, const char *name) {
    return node_of(hosts, state_hash(hosts->state, bytes_of(name)), name);
}

static void apply_block(struct host_graph *hosts, struct bytes key, const Kith__EdgeBlock *row) {
    struct link_block *block =
        link_block_new(node_of(hosts, load_be64(key.data), NULL),
                       row && row->n_links == row->n_targets ? row->n_links : 0);
    for (size_t i = 0; row && i < block->count; i++)
        block->edges[i] =
            (struct link_count){node_of(hosts, row->targets[i], NULL),
                                row->links[i] < UINT32_MAX ? (uint32_t)row->links[i] : UINT32_MAX};
    host_links_put(&hosts->links, load_be64(key.data + sizeof(uint64_t)), block, hosts->hosts.count,
                   hosts->is_built ? &hosts->pending : NULL);
    /* A build that began anew for those changes might never end. */
    if (hosts->links.build
            ? hosts->links.replaced_edges <= hosts->links.edges
            : hosts->pending.count <= PENDING_MIN + hosts->links.edges / PENDING_DIVISOR)
        return;
    host_links_end_build(&hosts->links);
    hosts->is_built = false;
    VEC_FREE(&hosts->pending);
}

bool host_graph_build(struct host_graph *hosts) {
    if (!hosts->links.build) {
        graph_free(&hosts->graph);
        hosts->is_built = true;
        VEC_FREE(&hosts->pending);
    }
    return host_links_build(&hosts->links, hosts->hosts.count, &hosts->graph);
}

void host_graph_update(struct host_graph *hosts, struct host_pair pair, double *old_weight,
                       double *weight) {
    const struct graph_host *all = hosts->hosts.items;
    uint64_t links = host_links_between(&hosts->links, pair.a, pair.b, all[pair.b].hash) +
                     host_links_between(&hosts->links, pair.b, pair.a, all[pair.a].hash);
    *weight = weight_of_links((double)links);
    *old_weight = graph_set(&hosts->graph, pair.a, pair.b, *weight);
}

static bool crawled_before(const struct graph_host *a, const struct graph_host *b) {
    if (a->first_time_ms != b->first_time_ms) return a->first_time_ms < b->first_time_ms;
    if (a->first_position != b->first_position) return a->first_position < b->first_position;
    return strcmp(a->name, b->name) < 0;
}

static bool may_be_default(const struct host_graph *hosts, const struct graph_host *host) {
    return host->crawled &&
           !(hosts->last_default.name && crawled_before(&hosts->last_default, host));
}

static void apply_facts(struct host_graph *hosts, uint64_t hash, const Kith__HostFacts *row) {
    uint32_t node = row ? node_of(hosts, hash, row->host) : host_graph_find(hosts, hash);
    if (node == HOST_NONE) return;
    struct graph_host *host = &hosts->hosts.items[node];
    if (host->crawled != (row && row->crawled)) restate(hosts, node);
    hosts->seeds_version += may_be_default(hosts, host);
    host->crawled = row && row->crawled;
    host->first_time_ms = row ? row->first_time_ms : 0;
    host->first_position = row ? row->first_position : 0;
    hosts->seeds_version += may_be_default(hosts, host);
}

static void apply_seed(struct host_graph *hosts, uint64_t hash, const Kith__Seed *row) {
    uint32_t node = row ? node_of(hosts, hash, row->host) : host_graph_find(hosts, hash);
    if (node == HOST_NONE) return;
    hosts->seeds_version++;
    const union map_value *old = map_find(&hosts->seed_flags, node);
    bool chosen = row && seed_is_chosen(row);
    hosts->chosen_seeds -= old && old->number == SEED_CHOSEN;
    hosts->chosen_seeds += chosen;
    if (row)
        map_put(&hosts->seed_flags, node)->number = chosen ? SEED_CHOSEN : SEED_REFUSED;
    else
        map_remove(&hosts->seed_flags, node);
}

void host_graph_apply(struct host_graph *hosts, const struct topic *table, struct bytes key,
                      struct bytes value) {
    bool is_block = key.size == EDGE_BLOCK_KEY_BYTES;
    if (!is_block && key.size != HOST_FACTS_KEY_BYTES) {
        state_fail(hosts->state, "a row of %s has a key of %zu bytes", table->name, key.size);
        return;
    }
    const ProtobufCMessageDescriptor *type = is_block               ? &kith__edge_block__descriptor
                                             : table == &seed_table ? &kith__seed__descriptor
                                                                    : &kith__host_facts__descriptor;
    const void *row = value.data ? state_unpack(hosts->state, type, value, &hosts->arena) : NULL;
    if (is_block)
        apply_block(hosts, key, row);
    else if (table == &seed_table)
        apply_seed(hosts, load_be64(key.data), row);
    else
        apply_facts(hosts, load_be64(key.data), row);
    arena_reset(&hosts->arena);
}

struct loading {
    struct host_graph *hosts;
    const struct topic *table;
};

static bool load_row(void *argument, struct bytes key, struct bytes value) {
    const struct loading *loading = argument;
    host_graph_apply(loading->hosts, loading->table, key, value);
    return true;
}

void host_graph_load(struct host_graph *hosts, const struct topic *table, uint32_t partition) {
    state_scan(hosts->state, table, partition, bytes_of(""), load_row,
               &(struct loading){hosts, table});
}

/* Keeps the earliest `count` in order, by insertion. */
static void choose_defaults(struct host_graph *hosts, host_list *seeds, size_t count) {
    VEC_RESERVE(seeds, count + 1);
    const struct graph_host *all = hosts->hosts.items;
    for (uint32_t node = 0; node < hosts->hosts.count; node++) {
        if (!all[node].crawled || map_find(&hosts->seed_flags, node)) continue;
        size_t at = seeds->count;
        for (; at > 0 && crawled_before(&all[node], &all[seeds->items[at - 1]]); at--)
            seeds->items[at] = seeds->items[at - 1];
        seeds->items[at] = node;
        seeds->count += seeds->count < count;
    }
    hosts->last_default =
        seeds->count == count ? all[seeds->items[count - 1]] : (struct graph_host){0};
}

static int by_name(const void *a, const void *b, void *all) {
    const struct graph_host *hosts = all;
    return strcmp(hosts[*(const uint32_t *)a].name, hosts[*(const uint32_t *)b].name);
}

host_list host_graph_seeds(struct host_graph *hosts, size_t defaults) {
    host_list seeds = {0};
    MAP_EACH (slot, &hosts->seed_flags)
        if (slot->value.number == SEED_CHOSEN) VEC_PUSH(&seeds, (uint32_t)slot->key);
    if (seeds.count > 0)
        qsort_r(seeds.items, seeds.count, sizeof *seeds.items, by_name, hosts->hosts.items);
    hosts->last_default = (struct graph_host){.name = "", .first_time_ms = INT64_MIN};
    if (seeds.count == 0 && defaults > 0) choose_defaults(hosts, &seeds, defaults);
    return seeds;
}

size_t host_graph_memory_bytes(const struct host_graph *hosts) {
    return graph_memory_bytes(&hosts->graph) + host_links_memory_bytes(&hosts->links) +
           hosts->node_by_hash.capacity * sizeof(struct map_slot) + hosts->name_bytes +
           hosts->hosts.capacity * sizeof(struct graph_host) +
           hosts->pending.capacity * sizeof(struct host_pair);
}

void host_graph_free(struct host_graph *hosts) {
    graph_free(&hosts->graph);
    arena_free(&hosts->names);
    VEC_FREE(&hosts->hosts);
    VEC_FREE(&hosts->pending);
    map_free(&hosts->node_by_hash);
    VEC_FREE(&hosts->restated);
    host_links_free(&hosts->links);
    map_free(&hosts->seed_flags);
    arena_free(&hosts->arena);
}
