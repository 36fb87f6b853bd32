#include "hosts/graph.h"

#include <math.h>

#include "hosts/table.h"

/* A pair's entry: | pending:1 | unused:1 | links from the higher node:31 | from the lower:31 | */
#define LINKS_BITS 31
#define LINKS_MAX ((UINT64_C(1) << LINKS_BITS) - 1)
#define PAIR_PENDING (UINT64_C(1) << 63)

enum { SEED_CHOSEN = 1, SEED_REFUSED = 2 };

uint32_t host_graph_find(const struct host_graph *hosts, uint64_t hash) {
    const union map_value *found = map_find(&hosts->node_by_hash, hash);
    return found ? (uint32_t)found->number : HOST_NONE;
}

static uint32_t node_of(struct host_graph *hosts, uint64_t hash, const char *name) {
    uint32_t node = host_graph_find(hosts, hash);
    if (node != HOST_NONE) return node;
    node = (uint32_t)hosts->hosts.count;
    map_put(&hosts->node_by_hash, hash)->number = node;
    VEC_PUSH(&hosts->hosts, (struct graph_host){.name = memory_text(bytes_of(name)), .hash = hash});
    hosts->name_bytes += strlen(name) + sizeof(max_align_t);
    return node;
}

uint32_t host_graph_node(struct host_graph *hosts, const char *name) {
    return node_of(hosts, state_hash(hosts->state, bytes_of(name)), name);
}

static uint64_t pair_key(struct host_pair pair) {
    return pair.a < pair.b ? (uint64_t)pair.a << 32 | pair.b : (uint64_t)pair.b << 32 | pair.a;
}

static void apply_edge(struct host_graph *hosts, struct bytes key, const Kith__HostEdge *row) {
    uint64_t source = load_be64(key.data), target = load_be64(key.data + sizeof source);
    struct host_pair pair;
    pair.a = row ? node_of(hosts, source, row->source) : host_graph_find(hosts, source);
    pair.b = row ? node_of(hosts, target, row->target) : host_graph_find(hosts, target);
    if (pair.a == HOST_NONE || pair.b == HOST_NONE || pair.a == pair.b) return;
    uint64_t links = !row ? 0 : row->links < LINKS_MAX ? row->links : LINKS_MAX;
    uint64_t *entry = &map_put(&hosts->links_by_pair, pair_key(pair))->number;
    unsigned shift = pair.a < pair.b ? 0 : LINKS_BITS;
    if (!(*entry & PAIR_PENDING)) VEC_PUSH(&hosts->pending, pair);
    *entry = (*entry & ~(LINKS_MAX << shift)) | links << shift | PAIR_PENDING;
}

void host_graph_update(struct host_graph *hosts, struct host_pair pair, double *old_weight,
                       double *weight) {
    uint64_t *entry = &map_put(&hosts->links_by_pair, pair_key(pair))->number;
    *entry &= ~PAIR_PENDING;
    uint64_t links = (*entry & LINKS_MAX) + (*entry >> LINKS_BITS);
    if (links == 0) map_remove(&hosts->links_by_pair, pair_key(pair));
    *weight = links ? 1 + log((double)links) : 0;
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

static void apply_crawled(struct host_graph *hosts, uint64_t hash, const Kith__CrawledHost *row) {
    uint32_t node = row ? node_of(hosts, hash, row->host) : host_graph_find(hosts, hash);
    if (node == HOST_NONE) return;
    struct graph_host *host = &hosts->hosts.items[node];
    if (host->crawled != (row != NULL)) VEC_PUSH(&hosts->pending, (struct host_pair){node, node});
    hosts->seeds_version += may_be_default(hosts, host);
    host->crawled = row != NULL;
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
    bool is_edge = key.size == HOST_EDGE_KEY_BYTES;
    if (!is_edge && key.size != CRAWLED_HOST_KEY_BYTES) {
        state_fail(hosts->state, "a row of %s has a key of %zu bytes", table->name, key.size);
        return;
    }
    const ProtobufCMessageDescriptor *type = is_edge ? &kith__host_edge__descriptor
                                             : table == &seed_table
                                                 ? &kith__seed__descriptor
                                                 : &kith__crawled_host__descriptor;
    const void *row = value.data ? state_unpack(hosts->state, type, value, &hosts->arena) : NULL;
    if (is_edge)
        apply_edge(hosts, key, row);
    else if (table == &seed_table)
        apply_seed(hosts, load_be64(key.data), row);
    else
        apply_crawled(hosts, load_be64(key.data), row);
    arena_reset(&hosts->arena);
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
    size_t slots = hosts->node_by_hash.capacity + hosts->links_by_pair.capacity;
    return graph_memory_bytes(&hosts->graph) + slots * sizeof(struct map_slot) + hosts->name_bytes +
           hosts->hosts.capacity * sizeof(struct graph_host) +
           hosts->pending.capacity * sizeof(struct host_pair);
}

void host_graph_free(struct host_graph *hosts) {
    graph_free(&hosts->graph);
    VEC_EACH (host, &hosts->hosts) free(host->name);
    VEC_FREE(&hosts->hosts);
    VEC_FREE(&hosts->pending);
    map_free(&hosts->node_by_hash);
    map_free(&hosts->links_by_pair);
    map_free(&hosts->seed_flags);
    arena_free(&hosts->arena);
}
