/* Values that are known in closed form, or were computed elsewhere to many digits. */
#include "reference/gens.h"
#include "support/graphs.h"
#include "support/test.h"

static double gen_of(const struct graph *graph, uint32_t root, uint32_t node) {
    struct solved solved = solve_root(graph, root, 1e-10);
    assert_true(solved.bound <= 1e-10);
    double gen = solved.gens[node];
    free(solved.gens);
    return gen;
}

TEST(complete_graph) {
    struct random random = {1};
    for (uint32_t others = 1; others <= 81; others *= 3) {
        struct graph graph = make_clusters(&random, 1, others + 1, 1, 2.5, 0);
        assert_near(gen_of(&graph, 0, others), sqrt(others) / 2.5, 1e-9);
        graph_free(&graph);
    }
}

TEST(chain) {
    struct random random = {1};
    struct graph graph = make_grid(&random, 1, 2000, UNIT_WEIGHTS);
    for (uint32_t i = 1; i <= 4; i++) assert_near(gen_of(&graph, 0, i), i * (i + 4) / 3.0, 1e-6);
    graph_free(&graph);
    graph = make_grid(&random, 1, 41, UNIT_WEIGHTS);
    assert_near(gen_of(&graph, 0, 40), 397.679, 5e-4);
    graph_free(&graph);
}

TEST(a_leaf_is_its_neighbour_plus_one_over_the_weight) {
    struct random random = {2};
    struct graph graph = make_preferential(&random, 50, 2, (struct weight_range){0.1, 10});
    graph_set(&graph, 17, 50, 0.125);
    assert_near(gen_of(&graph, 3, 50), gen_of(&graph, 3, 17) + 8, 1e-7);
    graph_free(&graph);
}

TEST(triangle_with_a_heavy_edge) {
    struct graph graph = {0};
    graph_set(&graph, 0, 1, 1);
    graph_set(&graph, 0, 2, 1);
    graph_set(&graph, 1, 2, 1e4);
    assert_near(gen_of(&graph, 0, 1), 1.618006, 5e-7);
    assert_near(gen_of(&graph, 1, 2), 1.0001e-4, 5e-9);
    assert_near(gen_of(&graph, 1, 0), 1.00005, 5e-6);
    graph_set(&graph, 1, 2, 1);
    assert_near(gen_of(&graph, 1, 0), sqrt(2), 1e-9);
    graph_free(&graph);
}

TEST(tree) {
    struct graph graph = {0};
    for (uint32_t node = 1; node < 1 + 5 + 20 + 80 + 320; node++)
        graph_set(&graph, node, node <= 5 ? 0 : (node - 2) / 4, 1);
    assert_near(gen_of(&graph, 0, 1), 3.82554, 5e-6);
    assert_near(gen_of(&graph, 0, 6), 12.02914, 5e-6);
    assert_near(gen_of(&graph, 0, 26), 18.19139, 5e-6);
    assert_near(gen_of(&graph, 0, 106), 19.19139, 5e-6);
    graph_free(&graph);
}

TEST(the_reference_agrees_with_the_papers_iteration) {
    struct random random = {3};
    struct graph graph = make_preferential(&random, 30, 2, (struct weight_range){0.5, 4});
    struct jacobi jacobi = jacobi_open(&graph);
    jacobi_start(&jacobi, 7);
    for (int i = 0; i < 3000; i++) jacobi_sweep(&jacobi, 7);
    double *truth = reference_gens(&graph, 7);
    assert_true(reference_error(jacobi.gens, truth, 30) < 1e-13);
    free(truth);
    jacobi_close(&jacobi);
    graph_free(&graph);
}

RUN_TESTS(CASE(complete_graph), CASE(chain), CASE(a_leaf_is_its_neighbour_plus_one_over_the_weight),
          CASE(triangle_with_a_heavy_edge), CASE(tree),
          CASE(the_reference_agrees_with_the_papers_iteration))
