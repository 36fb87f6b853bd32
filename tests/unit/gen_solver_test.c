#include "gen/dense.h"
#include "gen/descent.h"
#include "reference/gens.h"
#include "support/graphs.h"
#include "support/test.h"
#include "system/pool.h"

static void check_root(const struct graph *graph, uint32_t root, double tolerance) {
    struct solved solved = solve_root(graph, root, tolerance);
    require_within_bound(graph, root, solved.gens, solved.bound, tolerance);
    free(solved.gens);
}

TEST(errors_are_within_the_bound_on_every_kernel) {
    enum { ROOTS = 5 };
    for (unsigned kind = 0; kind < seed_count(90); kind++) {
        struct random random = {kind};
        struct weight_range range;
        struct graph graph = make_small(&random, kind, &range);
        const struct kernel *kernel = kernel_available(kind / 30 % 3);
        double tolerance = (double[]){0.3, 1e-2, 1e-4, 1e-10}[random_below(&random, 4)];
        uint32_t roots[ROOTS];
        struct solved solved[ROOTS];
        for (size_t i = 0; i < ROOTS; i++)
            roots[i] = random_below(&random, graph_node_count(&graph));
        solve_roots(&graph, kernel ? kernel : kernel_available(0), roots, ROOTS, tolerance, solved);
        for (size_t i = 0; i < ROOTS; i++) {
            /* On four lanes, the last root is solved alone. */
            if (i % 2 == 0)
                require_within_bound(&graph, roots[i], solved[i].gens, solved[i].bound, tolerance);
            free(solved[i].gens);
        }
        check_root(&graph, roots[1], tolerance);
        graph_free(&graph);
    }
}

TEST(slow_modes) {
    struct random random = {1};
    struct graph graphs[] = {
        make_grid(&random, 1, 2000, UNIT_WEIGHTS),    make_grid(&random, 1, 2000, WIDE_WEIGHTS),
        make_grid(&random, 10, 30, WIDE_WEIGHTS),     make_clusters(&random, 40, 6, 1, 1e4, 1),
        make_clusters(&random, 40, 6, 2, 1e12, 1e-6),
    };
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        check_root(&graphs[i], 0, 1e-4);
        graph_free(&graphs[i]);
    }
}

/* Too large for the reference. It needs the fine linear solves of newton.c. */
TEST(many_tight_clusters_meet_the_tolerance) {
    struct random random = {1};
    struct graph graph = make_clusters(&random, 300, 12, 300, 1e12, 1e-6);
    struct solved solved = solve_root(&graph, 0, 1e-4);
    assert_true(solved.bound <= 1e-4);
    free(solved.gens);
    graph_free(&graph);
}

/* In plain doubles, both 1e5 and 1e7 leave no residual here. */
TEST(rounding_cannot_pass_a_wrong_answer) {
    struct graph graph = {0};
    graph_set(&graph, 0, 1, 1e-6);
    graph_set(&graph, 1, 2, 1e12);
    uint32_t *row_of = rows_new_index(&graph);
    struct rows *rows = rows_open(&graph, 0, row_of);
    const double wrong[] = {1e5, 1.999e6, 1e7, NAN, 0, -2e6};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct level levels[3], stem = {1 / wrong[i], 0};
        levels[row_of[0]] = ROOT_LEVEL;
        levels[row_of[1]] = stem;
        levels[row_of[2]] = stem;
        assert_true(balance_worst_strain(rows, row_of[0], levels, NULL) > 1e-4);
        levels[row_of[2]] = level_plus(stem, -stem.high * stem.high / 1e12);
        assert_true(balance_worst_strain(rows, row_of[0], levels, NULL) > 1e-4);
    }
    struct solved solved = solve_root(&graph, 0, 1e-9);
    assert_near(solved.gens[1], 2e6, 1e-2);
    free(solved.gens);
    rows_close(rows);
    free(row_of);
    graph_free(&graph);
}

TEST(a_solve_that_falls_short_says_so) {
    struct random random = {1};
    struct graph graph = make_grid(&random, 5, 20, UNIT_WEIGHTS);
    struct solved solved = solve_root(&graph, 0, 1e-17);
    assert_true(solved.bound > 1e-17);
    require_within_bound(&graph, 0, solved.gens, solved.bound, 1e-11);
    free(solved.gens);
    graph_free(&graph);
}

/* Slow convergence would still give right answers, through Newton's method. */
TEST(well_mixed_graphs_take_few_sweeps) {
    struct random random = {1};
    struct graph graph = make_preferential(&random, 2000, 4, (struct weight_range){1, 4});
    for (uint32_t leaf = 2000; leaf < 4000; leaf++) graph_set(&graph, leaf, 1980 + leaf % 20, 1);
    uint32_t roots[] = {0, 500, 1990, 3000, 1500};
    for (size_t rank = 0; kernel_available(rank); rank++) {
        for (size_t count = 1; count <= COUNT_OF(roots); count += 4) {
            struct solved solved[COUNT_OF(roots)];
            solve_roots(&graph, kernel_available(rank), roots, count, 1e-4, solved);
            for (size_t i = 0; i < count; i++) {
                assert_in_range(solved[i].arc_visits / graph.arcs, 5, 35);
                free(solved[i].gens);
            }
        }
    }
    graph_free(&graph);
}

static void add_up(void *argument, size_t index, const struct solution *solution) {
    for (size_t i = 0; i < solution->count; i++) ((double *)argument)[index] += solution->gens[i];
}

TEST(threads_change_nothing) {
    enum { NODES = 200 };
    struct random random = {1};
    struct graph graph = make_random(&random, NODES, 300, (struct weight_range){1, 10});
    uint32_t roots[NODES];
    for (uint32_t i = 0; i < NODES; i++) roots[i] = i;
    double sums[2][NODES] = {0};
    for (size_t i = 0; i < 2; i++) {
        struct workers *workers = pool_open(1 + 2 * i);
        struct solver *solver = solver_open(&graph, kernel_available(0), workers);
        solver_run(solver, roots, NODES, 1e-4, add_up, sums[i]);
        solver_close(solver);
        pool_close(workers);
    }
    assert_true(sums[0][0] > 0);
    assert_memory_equal(sums[0], sums[1], sizeof sums[0]);
    graph_free(&graph);
}

/* Solves, then changes each root's edges for its query alone, and solves again from there. */
static void check_dense(struct graph *graph, struct random *random, struct weight_range range,
                        double tolerance) {
    enum { QUERIES = 2 };
    size_t count = graph->nodes.count;
    float *weights = NEW_ARRAY(float, count *count), *rows = NEW_ARRAY(float, QUERIES *count);
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < count; b++)
            if (a != b)
                graph_set(graph, a, b, weights[a * count + b] = (float)graph_weight(graph, a, b));
    struct dense matrix = {(uint32_t)count, weights};
    struct dense_query queries[QUERIES];
    for (size_t i = 0; i < QUERIES; i++)
        queries[i] = (struct dense_query){.root = random_below(random, matrix.count),
                                          .gens = NEW_ARRAY(double, count)};
    assert_true(dense_solve(&matrix, queries, QUERIES, tolerance, &workers_alone));
    for (size_t i = 0; i < QUERIES; i++) {
        require_within_bound(graph, queries[i].root, queries[i].gens, queries[i].bound, tolerance);
        float *row =
            memcpy(rows + i * count, weights + queries[i].root * count, count * sizeof *row);
        for (size_t b = 0; b < count; b++)
            if (random_below(random, 3) == 0)
                row[b] = row[b] > 0 ? 0 : (float)draw_weight(random, range);
        queries[i].root_weights = row;
        queries[i].warm = true;
    }
    assert_true(dense_solve(&matrix, queries, QUERIES, tolerance, &workers_alone));
    for (struct dense_query *query = queries; query < queries + QUERIES; query++) {
        for (uint32_t b = 0; b < count; b++)
            if (b != query->root) graph_set(graph, query->root, b, query->root_weights[b]);
        require_within_bound(graph, query->root, query->gens, query->bound, tolerance);
        for (uint32_t b = 0; b < count; b++)
            if (b != query->root)
                graph_set(graph, query->root, b, weights[query->root * count + b]);
        free(query->gens);
    }
    free(weights);
    free(rows);
}

TEST(dense_matrices_with_changed_root_edges) {
    for (unsigned seed = 0; seed < seed_count(24); seed++) {
        struct random random = {seed};
        struct weight_range range = seed % 4 ? (struct weight_range){1, 1e3} : WIDE_WEIGHTS;
        uint32_t nodes = 1 + seed % 25;
        struct graph graph = make_random(&random, nodes, seed % 3 ? nodes * nodes : nodes, range);
        check_dense(&graph, &random, range, seed % 5 ? 1e-4 : 1e-9);
        graph_free(&graph);
    }
}

RUN_TESTS(CASE(errors_are_within_the_bound_on_every_kernel), CASE(slow_modes),
          CASE(many_tight_clusters_meet_the_tolerance), CASE(rounding_cannot_pass_a_wrong_answer),
          CASE(a_solve_that_falls_short_says_so), CASE(well_mixed_graphs_take_few_sweeps),
          CASE(threads_change_nothing), CASE(dense_matrices_with_changed_root_edges))
