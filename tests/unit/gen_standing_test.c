#include "gen/standing.h"
#include "reference/gens.h"
#include "support/graphs.h"
#include "support/test.h"

static void change(struct graph *graph, struct standing *standing, uint32_t a, uint32_t b,
                   double weight) {
    standing_edge_changed(standing, a, b, graph_set(graph, a, b, weight), weight);
}

/* Deletes or reweighs an edge, or adds one. New edges are short, to keep the reference quick. */
static void change_at_random(struct graph *graph, struct standing *standing, uint32_t root,
                             struct random *random, struct weight_range range) {
    uint32_t a = random_below(random, 6) ? random_below(random, graph_node_count(graph)) : root;
    const struct graph_node *row = graph_node(graph, a);
    uint32_t kind = row->degree ? random_below(random, 5) : 4;
    uint32_t b = kind < 3 ? row->neighbours[random_below(random, row->degree)]
                          : a + 1 + random_below(random, 4);
    change(graph, standing, a, b, kind < 2 ? 0 : draw_weight(random, range));
}

/* `gens` is kept up to date from the reported changes alone. */
static void take_changes(struct standing *standing, double *gens) {
    for (uint32_t node; standing_take_changed(standing, &node);)
        gens[node] = standing_gen(standing, node);
}

static double *new_gens(size_t count, uint32_t root) {
    double *gens = NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++) gens[i] = i == root ? 0 : INFINITY;
    return gens;
}

TEST(any_mix_of_changes_stays_within_the_bound) {
    for (unsigned kind = 0; kind < seed_count(60); kind++) {
        struct random random = {kind};
        struct weight_range range;
        struct graph graph = make_small(&random, kind, &range);
        uint32_t root = random_below(&random, graph_node_count(&graph));
        double tolerance = (double[]){0.2, 1e-2, 1e-4, 1e-8}[random_below(&random, 4)];
        double *gens = new_gens(1000, root);
        struct standing *standing = standing_open(&graph, root, tolerance);
        for (int round = 0; round < 8; round++) {
            /* Changes come in the middle of local work and of fall-backs too. */
            for (uint32_t left = 1 + random_below(&random, 5); left > 0; left--) {
                change_at_random(&graph, standing, root, &random, range);
                standing_work(standing, (size_t)1 << random_below(&random, 14));
            }
            assert_true(standing_work(standing, 50000000));
            take_changes(standing, gens);
            require_within_bound(&graph, root, gens, standing_bound(standing), tolerance);
        }
        standing_close(standing);
        free(gens);
        graph_free(&graph);
    }
}

TEST(a_long_chain_splits_and_joins) {
    struct random random = {1};
    struct graph graph = make_grid(&random, 1, 2000, UNIT_WEIGHTS);
    struct standing *standing = standing_open(&graph, 0, 1e-4);
    double *gens = new_gens(2000, 0);
    const double weights[] = {0, 1e12, 1e-6};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        change(&graph, standing, 700, 701, weights[i]);
        standing_work(standing, SIZE_MAX);
        take_changes(standing, gens);
        require_within_bound(&graph, 0, gens, standing_bound(standing), 1e-4);
    }
    standing_close(standing);
    free(gens);
    graph_free(&graph);
}

static size_t settle(struct standing *standing) {
    size_t before = standing_work_done(standing).arc_visits;
    assert_true(standing_work(standing, SIZE_MAX));
    return standing_work_done(standing).arc_visits - before;
}

TEST(small_changes_cost_little_in_a_large_graph) {
    enum { NODES = 20000, CHANGES = 3000 };
    struct random random = {1};
    struct graph graph = make_preferential(&random, NODES, 5, UNIT_WEIGHTS);
    struct standing *standing = standing_open(&graph, 777, 1e-2);
    settle(standing);

    /* A triangle joins, and is cut off again. */
    for (uint32_t i = 0; i < 3; i++) change(&graph, standing, NODES + i, NODES + (i + 1) % 3, 1);
    change(&graph, standing, NODES, NODES - 1, 1);
    assert_true(settle(standing) < graph.arcs / 10 && isfinite(standing_gen(standing, NODES + 1)));
    change(&graph, standing, NODES, NODES - 1, 0);
    assert_true(settle(standing) < graph.arcs / 10 && isinf(standing_gen(standing, NODES + 1)));
    assert_int_equal(standing_work_done(standing).fall_backs, 1);

    size_t visits = 0;
    for (int i = 0; i < CHANGES; i++) {
        uint32_t a = 1000 + random_below(&random, NODES - 1000), b = random_below(&random, 700);
        if (i % 2 && graph_node(&graph, a)->degree) b = graph_node(&graph, a)->neighbours[0];
        change(&graph, standing, a, b, i % 2 ? 0 : 1);
        visits += settle(standing);
    }
    assert_true(visits / CHANGES < graph.arcs / 50);
    double *gens = new_gens(graph.nodes.count, 777);
    take_changes(standing, gens);
    struct solved fresh = solve_root(&graph, 777, 1e-4);
    assert_true(reference_error(gens, fresh.gens, graph.nodes.count) <= 1e-2);
    free(fresh.gens);
    free(gens);
    standing_close(standing);
    graph_free(&graph);
}

TEST(work_comes_in_bounded_slices) {
    enum { SLICE = 500 };
    struct random random = {1};
    struct graph graph = make_grid(&random, 40, 40, UNIT_WEIGHTS);
    struct standing *standing = standing_open(&graph, 0, 1e-3);
    settle(standing);
    change(&graph, standing, 0, 1599, 3);
    size_t short_slices = 0, fall_backs = 1;
    for (bool settled = false; !settled;) {
        size_t before = standing_work_done(standing).arc_visits;
        settled = standing_work(standing, SLICE);
        struct standing_work after = standing_work_done(standing);
        assert_true(after.arc_visits - before <= SLICE + 4 * graph.arcs);
        short_slices += after.arc_visits - before <= SLICE + 8;
        fall_backs = after.fall_backs;
    }
    assert_int_equal(fall_backs, 2);
    assert_true(short_slices > 50);
    standing_close(standing);
    graph_free(&graph);
}

TEST(a_root_may_come_before_its_graph) {
    struct graph graph = {0};
    struct standing *standing = standing_open(&graph, 5, 1e-6);
    settle(standing);
    assert_true(standing_gen(standing, 5) == 0 && isinf(standing_gen(standing, 9)));
    change(&graph, standing, 5, 9, 4);
    settle(standing);
    assert_near(standing_gen(standing, 9), 0.25, 1e-6);
    standing_close(standing);
    graph_free(&graph);
}

RUN_TESTS(CASE(any_mix_of_changes_stays_within_the_bound), CASE(a_long_chain_splits_and_joins),
          CASE(small_changes_cost_little_in_a_large_graph), CASE(work_comes_in_bounded_slices),
          CASE(a_root_may_come_before_its_graph))
