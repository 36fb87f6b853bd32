#include "hosts/links.h"

#include <math.h>

#include "hosts/table.h"

enum { SLICE_EDGES = 200000 };

struct graph_build {
    VEC(struct link_block *) left, replaced;
    uint32_t summed_nodes;
};

static uint64_t key_of(uint32_t source, uint64_t number) {
    return hash_number(number) + source;
}

struct link_block *link_block_new(uint32_t source, size_t count) {
    struct link_block *block = memory_resize(NULL, 1, sizeof *block + count * sizeof *block->edges);
    *block = (struct link_block){source, (uint32_t)count};
    return block;
}

static void find_changes(uint32_t *old_links, const struct link_block *old,
                         const struct link_block *block, host_pairs *changed) {
    size_t old_count = old ? old->count : 0;
    for (size_t i = 0; i < old_count; i++) old_links[old->edges[i].target] = old->edges[i].links;
    for (const struct link_count *edge = block->edges; edge < block->edges + block->count; edge++) {
        if (old_links[edge->target] != edge->links)
            VEC_PUSH(changed, (struct host_pair){block->source, edge->target});
        old_links[edge->target] = 0;
    }
    for (size_t i = 0; i < old_count; i++) {
        uint32_t target = old->edges[i].target;
        if (old_links[target]) VEC_PUSH(changed, (struct host_pair){block->source, target});
        old_links[target] = 0;
    }
}

void host_links_put(struct host_links *links, uint64_t number, struct link_block *block,
                    size_t nodes, host_pairs *changed) {
    while (links->old_links.count < nodes) {
        VEC_PUSH(&links->old_links, 0);
        VEC_PUSH(&links->deepest_levels, 0);
    }
    uint8_t *deepest = &links->deepest_levels.items[block->source];
    if (block_level(number) > *deepest) *deepest = (uint8_t)block_level(number);
    union map_value *slot = map_put(&links->blocks, key_of(block->source, number));
    struct link_block *old = slot->pointer;
    if (changed) find_changes(links->old_links.items, old, block, changed);
    links->edges = links->edges + block->count - (old ? old->count : 0);
    if (links->build && old) {
        VEC_PUSH(&links->build->replaced, old);
        links->replaced_edges += old->count;
    } else {
        free(old);
    }
    slot->pointer = block;
    if (block->count) return;
    map_remove(&links->blocks, key_of(block->source, number));
    free(block);
}

/* A block and those that replace it may both be here for a moment. The sum is put right when the
 * old one goes. */
uint64_t host_links_between(const struct host_links *links, uint32_t source, uint32_t target,
                            uint64_t target_hash) {
    if (source >= links->deepest_levels.count) return 0;
    uint64_t sum = 0, number = FIRST_BLOCK;
    for (unsigned level = 0; level <= links->deepest_levels.items[source]; level++) {
        const union map_value *found = map_find(&links->blocks, key_of(source, number));
        const struct link_block *block = found ? found->pointer : NULL;
        for (size_t i = 0; block && i < block->count; i++)
            if (block->edges[i].target == target) sum += block->edges[i].links;
        number = block_child(number, target_hash);
    }
    return sum;
}

double weight_of_links(double links) {
    return links <= 1 ? links : 1 + log(links);
}

static void start_build(struct host_links *links, size_t nodes, struct graph *graph) {
    links->build = NEW(struct graph_build);
    uint32_t *degrees = NEW_ARRAY(uint32_t, nodes);
    MAP_EACH (slot, &links->blocks) {
        struct link_block *block = slot->value.pointer;
        VEC_PUSH(&links->build->left, block);
        degrees[block->source] += block->count;
        for (size_t i = 0; i < block->count; i++) degrees[block->edges[i].target]++;
    }
    *graph = graph_with_room(degrees, (uint32_t)nodes);
    free(degrees);
}

void host_links_end_build(struct host_links *links) {
    if (!links->build) return;
    links->replaced_edges = 0;
    VEC_EACH (block, &links->build->replaced) free(*block);
    VEC_FREE(&links->build->replaced);
    VEC_FREE(&links->build->left);
    free(links->build);
    links->build = NULL;
}

bool host_links_build(struct host_links *links, size_t nodes, struct graph *graph) {
    if (!links->build) start_build(links, nodes, graph);
    struct graph_build *build = links->build;
    for (size_t edges = 0; build->left.count;) {
        if (edges > SLICE_EDGES) return false;
        const struct link_block *block = build->left.items[--build->left.count];
        for (size_t i = 0; i < block->count; i++)
            graph_heap_up(graph, block->source, block->edges[i].target, block->edges[i].links);
        edges += block->count;
    }
    build->summed_nodes =
        graph_sum_up(graph, build->summed_nodes, 2 * SLICE_EDGES, weight_of_links);
    if (build->summed_nodes < graph->nodes.count) return false;
    host_links_end_build(links);
    return true;
}

size_t host_links_memory_bytes(const struct host_links *links) {
    return (links->edges + links->replaced_edges) * sizeof(struct link_count) +
           links->blocks.capacity * 2 * sizeof(struct map_slot) +
           links->old_links.capacity * (sizeof(uint32_t) + 1);
}

void host_links_free(struct host_links *links) {
    host_links_end_build(links);
    MAP_EACH (slot, &links->blocks) free(slot->value.pointer);
    map_free(&links->blocks);
    VEC_FREE(&links->deepest_levels);
    VEC_FREE(&links->old_links);
}
