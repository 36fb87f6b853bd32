#include "gen/graph.h"

#include "base/check.h"

/* Below HUB_DEGREE a search along the row is quick enough. An index would treble its memory. */
enum { HUB_DEGREE = 2048, ARC_BYTES = sizeof(double) + sizeof(uint32_t), SEARCH_BLOCK = 16 };

#define NOWHERE UINT32_MAX

static uint32_t position_of(const struct graph_node *node, uint32_t neighbour) {
    if (node->positions) {
        const union map_value *found = map_find(node->positions, neighbour);
        return found ? (uint32_t)found->number : NOWHERE;
    }
    uint32_t at = 0;
    for (; at + SEARCH_BLOCK <= node->degree; at += SEARCH_BLOCK) {
        const uint32_t *block = node->neighbours + at;
        unsigned matches = 0; /* with no early exit, so that the compiler can use vectors */
#pragma GCC unroll 1
        for (size_t i = 0; i < SEARCH_BLOCK; i++) matches |= block[i] == neighbour;
        if (matches) break;
    }
    for (; at < node->degree; at++)
        if (node->neighbours[at] == neighbour) return at;
    return NOWHERE;
}

static size_t row_bytes(const struct graph_node *node) {
    size_t slots = node->positions ? node->positions->capacity : 0;
    return (size_t)node->capacity * ARC_BYTES + slots * sizeof(struct map_slot);
}

static void make_index(struct graph_node *node) {
    node->positions = NEW(struct map);
    for (uint32_t i = 0; i < node->degree; i++)
        map_put(node->positions, node->neighbours[i])->number = i;
}

static void drop_index(struct graph_node *node) {
    if (node->positions) map_free(node->positions);
    free(node->positions);
    node->positions = NULL;
}

/* One block holds the weights and then the neighbours. */
static void resize_row(struct graph_node *node, uint32_t capacity) {
    double *weights = memory_resize(NULL, capacity, ARC_BYTES);
    uint32_t *neighbours = (uint32_t *)(weights + capacity);
    if (node->degree) {
        memcpy(weights, node->weights, node->degree * sizeof *weights);
        memcpy(neighbours, node->neighbours, node->degree * sizeof *neighbours);
    }
    free(node->weights);
    node->weights = weights;
    node->neighbours = neighbours;
    node->capacity = capacity;
}

static void add_arc(struct graph_node *node, uint32_t neighbour, double weight) {
    if (node->degree == node->capacity) resize_row(node, node->capacity + node->capacity / 2 + 2);
    uint32_t at = node->degree++;
    node->weights[at] = weight;
    node->neighbours[at] = neighbour;
    if (node->positions) map_put(node->positions, neighbour)->number = at;
}

static void remove_arc(struct graph_node *node, uint32_t at) {
    uint32_t last = --node->degree;
    if (node->degree < HUB_DEGREE / 2) drop_index(node);
    if (node->positions) {
        map_put(node->positions, node->neighbours[last])->number = at;
        map_remove(node->positions, node->neighbours[at]);
    }
    node->weights[at] = node->weights[last];
    node->neighbours[at] = node->neighbours[last];
    if (node->degree + 2 < node->capacity / 3) resize_row(node, node->capacity / 2);
}

/* A running sum keeps the rounding errors of its largest value, so one that has shrunk is redone.
 */
static void adjust_strength(struct graph_node *node, double change) {
    node->strength += change;
    if (node->strength > node->peak_strength) node->peak_strength = node->strength;
    if (node->strength * 1024 > node->peak_strength) return;
    node->strength = 0;
    for (uint32_t i = 0; i < node->degree; i++) node->strength += node->weights[i];
    node->peak_strength = node->strength;
}

static void set_arc(struct graph *graph, uint32_t from, uint32_t to, double old, double weight) {
    struct graph_node *node = &graph->nodes.items[from];
    graph->arc_bytes -= row_bytes(node);
    if (node->degree >= HUB_DEGREE && !node->positions) make_index(node);
    if (old == 0) {
        add_arc(node, to, weight);
        graph->arcs++;
    } else if (weight == 0) {
        remove_arc(node, position_of(node, to));
        graph->arcs--;
    } else {
        node->weights[position_of(node, to)] = weight;
    }
    graph->arc_bytes += row_bytes(node);
    adjust_strength(node, weight - old);
}

void graph_grow(struct graph *graph, uint32_t count) {
    while (graph->nodes.count < count) VEC_PUSH(&graph->nodes, (struct graph_node){0});
}

double graph_weight(const struct graph *graph, uint32_t a, uint32_t b) {
    bool from_a = graph_node(graph, a)->degree <= graph_node(graph, b)->degree;
    const struct graph_node *node = graph_node(graph, from_a ? a : b);
    uint32_t at = position_of(node, from_a ? b : a);
    return at == NOWHERE ? 0 : node->weights[at];
}

double graph_set(struct graph *graph, uint32_t a, uint32_t b, double weight) {
    INVARIANT(a != b);
    INVARIANT(weight == 0 || (weight >= GRAPH_WEIGHT_MIN && weight <= GRAPH_WEIGHT_MAX));
    double old = graph_weight(graph, a, b);
    if (old == weight) return old;
    graph_grow(graph, (a > b ? a : b) + 1);
    set_arc(graph, a, b, old, weight);
    set_arc(graph, b, a, old, weight);
    return old;
}

struct graph graph_with_room(const uint32_t *degrees, uint32_t count) {
    struct graph graph = {0};
    graph_grow(&graph, count);
    for (uint32_t node = 0; node < count; node++)
        if (degrees[node]) resize_row(&graph.nodes.items[node], degrees[node]);
    return graph;
}

/* `places` has 1 + the place that each neighbour last had in any row. */
static void sum_up_row(struct graph_node *node, uint32_t *places) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->degree; i++) {
        uint32_t neighbour = node->neighbours[i], at = places[neighbour] - 1;
        if (at < kept && node->neighbours[at] == neighbour) {
            node->weights[at] += node->weights[i];
            continue;
        }
        node->neighbours[kept] = neighbour;
        node->weights[kept] = node->weights[i];
        places[neighbour] = ++kept;
    }
    node->degree = kept;
}

uint32_t graph_sum_up(struct graph *graph, uint32_t first, size_t arcs_max,
                      double (*weight_of)(double sum)) {
    uint32_t *places = NEW_ARRAY(uint32_t, graph->nodes.count), next = first;
    /* So that clearing `places` is a small part of the work. */
    arcs_max += graph->arcs + graph->nodes.count;
    while (next < graph->nodes.count && graph->arcs < arcs_max) {
        struct graph_node *node = &graph->nodes.items[next++];
        sum_up_row(node, places);
        double strength = 0;
        for (uint32_t i = 0; i < node->degree; i++)
            strength += node->weights[i] = weight_of(node->weights[i]);
        node->peak_strength = node->strength = strength;
        graph->arcs += node->degree;
        graph->arc_bytes += row_bytes(node);
    }
    free(places);
    return next;
}

size_t graph_memory_bytes(const struct graph *graph) {
    return graph->nodes.capacity * sizeof(struct graph_node) + graph->arc_bytes;
}

void graph_free(struct graph *graph) {
    VEC_EACH (node, &graph->nodes) {
        free(node->weights);
        drop_index(node);
    }
    VEC_FREE(&graph->nodes);
    *graph = (struct graph){0};
}
