#include "forest/reader.h"

static bool covers(struct state *state, uint32_t partition, const uint64_t *host) {
    return !host || state_partition(state, *host) == partition;
}

static bool visit_shard(struct shelf *shelf, struct shard *shard, const uint64_t *host,
                        node_visitor *visit, void *argument) {
    shard_load(shelf, shard);
    keyed_list order = {0};
    nodes_sort(&shard->nodes, &order);
    bool going = true;
    for (size_t i = 0; going && i < order.count; i++) {
        const struct node *node = shard->nodes.items[order.items[i].value];
        if (!host || node->key.host == *host) going = visit(argument, node);
    }
    VEC_FREE(&order);
    shard_unload(shelf, shard);
    return going;
}

void forest_scan(struct state *state, enum shelf_name name, const uint64_t *host,
                 node_visitor *visit, void *argument) {
    bool going = true;
    for (uint32_t partition = 0; going && partition < state->partitions; partition++) {
        if (!covers(state, partition, host)) continue;
        struct shelf shelf = shelf_open(state, partition, name);
        size_t first = shelf_place(&shelf, (struct node_key){host ? *host : 0, 0});
        size_t last = shelf_place(&shelf, (struct node_key){host ? *host : UINT64_MAX, UINT64_MAX});
        for (size_t place = first; going && place <= last; place++)
            going = visit_shard(&shelf, shelf.entries.items[place].shard, host, visit, argument);
        shelf_close(&shelf);
    }
}

static int by_key(const void *left, const void *right) {
    const struct node_key *a = left, *b = right;
    return key_before(*b, *a) - key_before(*a, *b);
}

/* Partitions are ranges of hosts, so sorted keys come to each partition and shard only once. */
void forest_look_up(struct state *state, enum shelf_name name, struct node_key *keys, size_t count,
                    node_visitor *visit, void *argument) {
    if (count) qsort(keys, count, sizeof *keys, by_key);
    bool going = true;
    for (size_t i = 0; going && i < count;) {
        struct shelf shelf = shelf_open(state, state_partition(state, keys[i].host), name);
        struct shard *loaded = NULL;
        for (; going && i < count && covers(state, shelf.partition, &keys[i].host); i++) {
            struct shard *shard = shelf_shard(&shelf, keys[i]);
            if (!shard->loaded) {
                if (loaded) shard_unload(&shelf, loaded);
                shard_load(&shelf, loaded = shard);
            }
            const struct node *node = shard_find(shard, keys[i]);
            if (node) going = visit(argument, node);
        }
        shelf_close(&shelf);
    }
}

size_t forest_unfinished(struct state *state, const uint64_t *host) {
    size_t shards = 0;
    for (uint32_t partition = 0; partition < state->partitions; partition++) {
        for (enum shelf_name name = 0; name < SHELVES && covers(state, partition, host); name++) {
            struct shelf shelf = shelf_open(state, partition, name);
            shards += shelf.unfinished;
            shelf_close(&shelf);
        }
    }
    return shards;
}
