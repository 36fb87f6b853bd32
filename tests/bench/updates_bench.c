/* What it costs to keep a standing root within 1e-2 while edges come and go. The graphs grow by
 * preferential attachment to a mean degree of 10. Half of the changes delete an edge drawn evenly,
 * and half insert one between a node drawn evenly and one drawn by degree.
 *
 *     updates_bench [SEED [NODES...]] */
#include <math.h>
#include <stdio.h>

#include "gen/standing.h"
#include "reference/gens.h"
#include "support/graphs.h"
#include "system/clock.h"

#define TOLERANCE 1e-2

enum {
    CHANGES = 100000,
    LINKS = 5,
    MEDIAN_MAX = 300,
    MEAN_MAX = 1500,
    GLOBAL_CHANGES = 4,
    SLICE_VISITS = 100000
};

struct edge {
    uint32_t a, b;
};

struct trial {
    struct random random;
    struct graph graph;
    uint32_t root;
    struct standing *standing;
    VEC(struct edge) edges; /* but for those at the root */
};

/* Returns the arc visits that it took to settle again. */
static double change(struct trial *trial, struct edge edge, double weight) {
    size_t before = standing_work_done(trial->standing).arc_visits;
    double old = graph_set(&trial->graph, edge.a, edge.b, weight);
    standing_edge_changed(trial->standing, edge.a, edge.b, old, weight);
    standing_work(trial->standing, SIZE_MAX);
    return (double)(standing_work_done(trial->standing).arc_visits - before);
}

static double change_at_random(struct trial *trial) {
    for (bool deleting = random_below(&trial->random, 2);;) {
        struct edge *drawn =
            &trial->edges.items[random_below(&trial->random, (uint32_t)trial->edges.count)];
        struct edge edge = *drawn;
        if (deleting) {
            *drawn = trial->edges.items[--trial->edges.count];
            return change(trial, edge, 0);
        }
        if (random_below(&trial->random, 2)) edge.a = edge.b;
        edge.b = random_below(&trial->random, graph_node_count(&trial->graph));
        if (edge.a == edge.b || edge.b == trial->root ||
            graph_weight(&trial->graph, edge.a, edge.b) > 0)
            continue;
        VEC_PUSH(&trial->edges, edge);
        return change(trial, edge, 1);
    }
}

static double true_error(const struct trial *trial) {
    struct solved fresh = solve_root(&trial->graph, trial->root, TOLERANCE / 100);
    double *gens = NEW_ARRAY(double, trial->graph.nodes.count);
    for (uint32_t node = 0; node < trial->graph.nodes.count; node++)
        gens[node] = standing_gen(trial->standing, node);
    double error = reference_error(gens, fresh.gens, trial->graph.nodes.count);
    free(gens);
    free(fresh.gens);
    return error;
}

/* The seconds of the longest slice, when a change at the root is worked off in small ones. */
static double longest_slice(struct trial *trial) {
    const struct graph_node *row = graph_node(&trial->graph, trial->root);
    uint32_t other = row->neighbours[0];
    standing_edge_changed(trial->standing, trial->root, other,
                          graph_set(&trial->graph, trial->root, other, 3), 3);
    double longest = 0;
    for (bool settled = false; !settled;) {
        double start = clock_cpu_s();
        settled = standing_work(trial->standing, SLICE_VISITS);
        longest = fmax(longest, clock_cpu_s() - start);
    }
    return longest;
}

static double cost_at_root(struct trial *trial) {
    double visits = 0;
    for (int i = 0; i < GLOBAL_CHANGES; i += 2) {
        struct edge edge = {trial->root, trial->root};
        while (edge.b == edge.a || graph_weight(&trial->graph, edge.a, edge.b) > 0)
            edge.b = random_below(&trial->random, graph_node_count(&trial->graph));
        visits += change(trial, edge, 1);
        visits += change(trial, edge, 0);
    }
    return visits / GLOBAL_CHANGES;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void open_standing(struct trial *trial) {
    trial->standing = standing_open(&trial->graph, trial->root, TOLERANCE);
    standing_work(trial->standing, SIZE_MAX);
}

static void close_trial(struct trial *trial) {
    standing_close(trial->standing);
    graph_free(&trial->graph);
    VEC_FREE(&trial->edges);
}

static bool measure(uint64_t seed, uint32_t nodes) {
    struct trial trial = {.random = {seed}};
    trial.graph = make_preferential(&trial.random, nodes, LINKS, UNIT_WEIGHTS);
    trial.root = random_below(&trial.random, nodes);
    for (uint32_t a = 0; a < nodes; a++) {
        const struct graph_node *row = graph_node(&trial.graph, a);
        for (uint32_t i = 0; i < row->degree; i++)
            if (a < row->neighbours[i] && a != trial.root && row->neighbours[i] != trial.root)
                VEC_PUSH(&trial.edges, (struct edge){a, row->neighbours[i]});
    }
    open_standing(&trial);
    double *visits = NEW_ARRAY(double, CHANGES), mean = 0, start = clock_cpu_s();
    for (size_t i = 0; i < CHANGES; i++) mean += (visits[i] = change_at_random(&trial)) / CHANGES;
    double seconds = clock_cpu_s() - start, error = true_error(&trial);
    size_t fall_backs = standing_work_done(trial.standing).fall_backs - 1;
    qsort(visits, CHANGES, sizeof *visits, ascending);
    double median = visits[CHANGES / 2];
    double at_root = cost_at_root(&trial);
    bool met = median <= MEDIAN_MAX && mean <= MEAN_MAX && error <= TOLERANCE * 1.01;
    printf("%9u %7.0f %7.0f %11zu %10.1f %11.4f %12.3g %11.1f ms  %s\n", nodes, median, mean,
           fall_backs, seconds * 1e6 / CHANGES, error, at_root, longest_slice(&trial) * 1e3,
           met ? "met" : "MISSED");
    free(visits);
    close_trial(&trial);
    return met;
}

/* Two graphs of `nodes` each, and one edge between them. */
static void measure_bridge(uint64_t seed, uint32_t nodes) {
    struct trial trial = {.random = {seed}, .root = nodes / 2};
    trial.graph = make_preferential(&trial.random, nodes, LINKS, UNIT_WEIGHTS);
    struct graph far = make_preferential(&trial.random, nodes, LINKS, UNIT_WEIGHTS);
    for (uint32_t a = 0; a < nodes; a++)
        for (uint32_t i = 0; i < graph_node(&far, a)->degree; i++)
            graph_set(&trial.graph, nodes + a, nodes + graph_node(&far, a)->neighbours[i], 1);
    graph_free(&far);
    struct edge bridge = {nodes - 1, 2 * nodes - 1};
    graph_set(&trial.graph, bridge.a, bridge.b, 1);
    open_standing(&trial);
    printf("\nA bridge between two graphs of %u nodes, %zu arcs in all:\n", nodes,
           trial.graph.arcs);
    printf("  10%% heavier %10.3g arc visits\n", change(&trial, bridge, 1.1));
    printf("  deleted     %10.3g\n", change(&trial, bridge, 0));
    printf("  put back    %10.3g\n", change(&trial, bridge, 1));
    close_trial(&trial);
}

int main(int count, char **arguments) {
    uint64_t seed = count > 1 ? strtoull(arguments[1], NULL, 10) : 1;
    printf("Arc visits a change; the targets are a median of %d and a mean of %d.\n", MEDIAN_MAX,
           MEAN_MAX);
    printf("%9s %7s %7s %11s %10s %11s %12s %14s\n", "nodes", "median", "mean", "fall-backs",
           "us/change", "true error", "at the root", "longest slice");
    bool met = true;
    for (int i = 2; i < count; i++) met &= measure(seed, (uint32_t)strtoul(arguments[i], NULL, 10));
    for (uint32_t nodes = 10000; count <= 2 && nodes <= 1000000; nodes *= 10)
        met &= measure(seed, nodes);
    measure_bridge(seed, 10000);
    return !met;
}
