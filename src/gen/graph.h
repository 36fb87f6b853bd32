/* An undirected, weighted graph that changes an edge at a time. Nodes are dense numbers, and come
 * into being when an edge names them. Zeroed, a graph is empty. Any number of threads may read it
 * while none writes.
 *
 * An arc is one direction of an edge. It takes 12 bytes, and a node 48. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* Within these, no square or product of weights and GENs leaves the range of a double. */
#define GRAPH_WEIGHT_MIN 1e-60
#define GRAPH_WEIGHT_MAX 1e60

/* A node's arcs are in no particular order, and move when one is added or removed. */
struct graph_node {
    double *weights;
    uint32_t *neighbours;
    uint32_t degree, capacity;
    double strength; /* the sum of the weights, up to rounding */
    double peak_strength;
    struct map *positions; /* of a hub's arcs, by neighbour */
};

struct graph {
    VEC(struct graph_node) nodes;
    size_t arcs;
    size_t arc_bytes;
};

static inline uint32_t graph_node_count(const struct graph *graph) {
    return (uint32_t)graph->nodes.count;
}

/* A node that no edge has named yet has no arcs. */
static inline const struct graph_node *graph_node(const struct graph *graph, uint32_t node) {
    static const struct graph_node alone;
    return node < graph->nodes.count ? &graph->nodes.items[node] : &alone;
}

/* Makes sure of nodes 0 to count - 1. */
void graph_grow(struct graph *graph, uint32_t count);

/* 0 if there is no such edge. */
double graph_weight(const struct graph *graph, uint32_t a, uint32_t b);

/* Adds or changes the edge between two different nodes, or with a weight of 0 removes it. Returns
 * the weight that it had. The cost does not follow the nodes' degrees. */
double graph_set(struct graph *graph, uint32_t a, uint32_t b, double weight);

/* These three build a graph at once. The first makes room for so many arcs at each node. */
struct graph graph_with_room(const uint32_t *degrees, uint32_t count);

/* Adds an amount between two different nodes, without looking for earlier ones. */
static inline void graph_heap_up(struct graph *graph, uint32_t a, uint32_t b, double amount) {
    struct graph_node *first = &graph->nodes.items[a], *second = &graph->nodes.items[b];
    first->weights[first->degree] = second->weights[second->degree] = amount;
    first->neighbours[first->degree++] = b;
    second->neighbours[second->degree++] = a;
}

/* Makes one edge of each pair's amounts, for the nodes from `first` on, until it has about
 * `arcs_max` more arcs. Returns the next node. */
uint32_t graph_sum_up(struct graph *graph, uint32_t first, size_t arcs_max,
                      double (*weight_of)(double sum));

size_t graph_memory_bytes(const struct graph *graph);
void graph_free(struct graph *graph);
