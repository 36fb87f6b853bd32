#include "support/graphs.h"

#include "reference/gens.h"
#include "support/test.h"

double draw_weight(struct random *random, struct weight_range range) {
    return range.low * pow(range.high / range.low, random_unit(random));
}

struct graph make_grid(struct random *random, uint32_t width, uint32_t length,
                       struct weight_range range) {
    struct graph graph = {0};
    for (uint32_t node = 0; width > 0 && node < width * length; node++) {
        if (node % width) graph_set(&graph, node - 1, node, draw_weight(random, range));
        if (node >= width) graph_set(&graph, node - width, node, draw_weight(random, range));
    }
    return graph;
}

struct graph make_star(struct random *random, uint32_t leaves, struct weight_range range) {
    struct graph graph = {0};
    for (uint32_t leaf = 1; leaf <= leaves; leaf++)
        graph_set(&graph, 0, leaf, draw_weight(random, range));
    return graph;
}

struct graph make_clusters(struct random *random, uint32_t clusters, uint32_t size, uint32_t reach,
                           double strong, double weak) {
    struct graph graph = {0};
    for (uint32_t cluster = 0; cluster < clusters; cluster++) {
        uint32_t first = cluster * size;
        for (uint32_t a = first; a < first + size; a++)
            for (uint32_t b = first; b < a; b++) graph_set(&graph, a, b, strong);
        for (int tie = 0; cluster > 0 && tie < 2; tie++) {
            uint32_t back = random_below(random, (cluster < reach ? cluster : reach) * size);
            graph_set(&graph, first + random_below(random, size), first - 1 - back, weak);
        }
    }
    return graph;
}

struct graph make_random(struct random *random, uint32_t nodes, size_t edges,
                         struct weight_range range) {
    struct graph graph = {0};
    graph_grow(&graph, nodes);
    for (size_t i = 0; i < edges; i++) {
        uint32_t a = random_below(random, nodes), b = random_below(random, nodes);
        if (a != b) graph_set(&graph, a, b, draw_weight(random, range));
    }
    return graph;
}

struct graph make_preferential(struct random *random, uint32_t nodes, uint32_t links,
                               struct weight_range range) {
    struct graph graph = {0};
    VEC(uint32_t) ends = {0};
    for (uint32_t node = 1; node < nodes; node++) {
        uint32_t earlier_ends = (uint32_t)ends.count;
        for (uint32_t made = 0; made < links && made < node;) {
            uint32_t other = node <= links ? made : ends.items[random_below(random, earlier_ends)];
            if (graph_weight(&graph, node, other) > 0) continue;
            graph_set(&graph, node, other, draw_weight(random, range));
            VEC_PUSH(&ends, node);
            VEC_PUSH(&ends, other);
            made++;
        }
    }
    VEC_FREE(&ends);
    return graph;
}

static void keep(void *argument, size_t index, const struct solution *solution) {
    struct solved *result = (struct solved *)argument + index;
    for (size_t i = 0; i < solution->count; i++)
        result->gens[solution->nodes[i]] = solution->gens[i];
    result->bound = solution->bound;
    result->arc_visits = solution->arc_visits;
}

void solve_roots(const struct graph *graph, const struct kernel *kernel, const uint32_t *roots,
                 size_t count, double tolerance, struct solved *results) {
    for (size_t i = 0; i < count; i++) {
        results[i] = (struct solved){NEW_ARRAY(double, graph->nodes.count), INFINITY, 0};
        for (size_t node = 0; node < graph->nodes.count; node++) results[i].gens[node] = INFINITY;
    }
    struct solver *solver = solver_open(graph, kernel, &workers_alone);
    solver_run(solver, roots, count, tolerance, keep, results);
    solver_close(solver);
}

struct solved solve_root(const struct graph *graph, uint32_t root, double tolerance) {
    struct solved result;
    solve_roots(graph, kernel_available(0), &root, 1, tolerance, &result);
    return result;
}

struct graph make_small(struct random *random, unsigned kind, struct weight_range *range) {
    const struct weight_range ranges[] = {
        UNIT_WEIGHTS, {1, 30}, {1e-3, 1e3}, WIDE_WEIGHTS, {1e-40, 1e-38}};
    *range = ranges[kind % COUNT_OF(ranges)];
    switch (kind % 6) {
    case 0: return make_grid(random, 1, 2 + random_below(random, 120), *range);
    case 1: return make_grid(random, 2 + random_below(random, 4), 8, *range);
    case 2: return make_star(random, 1 + random_below(random, 20), *range);
    case 3: return make_clusters(random, 8, 4, 2, range->high, range->low);
    case 4: return make_random(random, 24, 12 + random_below(random, 30), *range);
    default: return make_preferential(random, 24, 1 + random_below(random, 3), *range);
    }
}

void require_within_bound(const struct graph *graph, uint32_t root, const double *gens,
                          double bound, double tolerance) {
    double *truth = reference_gens(graph, root);
    double error = reference_error(gens, truth, graph->nodes.count);
    free(truth);
    REQUIRE(bound <= tolerance, "the bound %g misses the tolerance %g", bound, tolerance);
    REQUIRE(error <= bound, "the error %g is above the bound %g", error, bound);
}

unsigned seed_count(unsigned usual) {
    const char *more = getenv("KITH_TEST_SEEDS");
    return more ? (unsigned)strtoul(more, NULL, 10) : usual;
}
