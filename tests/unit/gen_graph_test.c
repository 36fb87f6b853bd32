/* The dynamic graph, and circles on it. */
#include "gen/circle.h"
#include "support/graphs.h"
#include "support/test.h"

TEST(the_graph_follows_a_plain_table) {
    enum { HUBS = 3, NODES = 1500 };
    static double table[HUBS][NODES];
    struct random random = {1};
    struct graph graph = {0};
    /* The hubs grow past the size that gets an index, shrink below it, and grow again. */
    for (int step = 0; step < 60000; step++) {
        uint32_t hub = random_below(&random, HUBS),
                 node = HUBS + random_below(&random, NODES - HUBS);
        bool deleting = random_below(&random, 20) < (step / 20000 == 1 ? 19U : 4U);
        double weight = deleting ? 0 : draw_weight(&random, WIDE_WEIGHTS);
        double old =
            step % 2 ? graph_set(&graph, hub, node, weight) : graph_set(&graph, node, hub, weight);
        assert_true(old == table[hub][node]);
        table[hub][node] = weight;
    }
    size_t arcs = 0;
    for (uint32_t node = HUBS; node < NODES; node++) {
        double strength = table[0][node] + table[1][node] + table[2][node];
        assert_near(graph_node(&graph, node)->strength, strength, 1e-11 * strength);
        for (uint32_t hub = 0; hub < HUBS; hub++) arcs += table[hub][node] > 0 ? 2 : 0;
    }
    assert_int_equal(graph.arcs, arcs);
    for (uint32_t hub = 0; hub < HUBS; hub++) {
        const struct graph_node *row = graph_node(&graph, hub);
        for (uint32_t i = 0; i < row->degree; i++)
            assert_true(row->weights[i] == table[hub][row->neighbours[i]]);
    }
    graph_free(&graph);
}

TEST(a_circle_holds_most_of_the_closest) {
    enum { NODES = 3000, SIZE = 100 };
    struct random random = {1};
    struct graph graph = make_preferential(&random, NODES, 10, (struct weight_range){1, 5});
    struct circle_finder *finder = circle_finder_open();
    for (uint32_t root = 100; root < NODES; root += 700) {
        struct solved exact = solve_root(&graph, root, 1e-4);
        struct circle circle = circle_find(finder, &graph, root, SIZE);
        assert_int_equal(circle.count, SIZE);
        size_t rightly_in = 0;
        for (size_t i = 0; i < SIZE; i++) {
            struct circle_member member = circle.members[i];
            assert_true(member.gen <=
                        (i + 1 < SIZE ? circle.members[i + 1].gen : circle.outside_gen));
            assert_near(member.gen, exact.gens[member.node], 0.25 * member.gen);
            size_t closer = 0;
            for (size_t node = 0; node < NODES; node++)
                closer += exact.gens[node] < exact.gens[member.node];
            rightly_in += closer <= SIZE;
        }
        assert_in_range(rightly_in, 75, SIZE);
        free(exact.gens);
    }
    circle_finder_close(finder);
    graph_free(&graph);
}

TEST(a_circle_does_not_depend_on_numbering_or_order) {
    enum { NODES = 5000, SIZE = 60 };
    struct random random = {2};
    struct graph graph = make_preferential(&random, NODES, 20, (struct weight_range){1, 5});
    struct graph mirror = {0};
    for (uint32_t a = NODES; a-- > 0;)
        for (uint32_t i = graph_node(&graph, a)->degree; i-- > 0;)
            graph_set(&mirror, NODES - 1 - a, NODES - 1 - graph_node(&graph, a)->neighbours[i],
                      graph_node(&graph, a)->weights[i]);
    struct circle_finder *finder = circle_finder_open(), *other = circle_finder_open();
    for (uint32_t root = 0; root < NODES; root += 97) {
        struct circle a = circle_find(finder, &graph, root, SIZE);
        struct circle b = circle_find(other, &mirror, NODES - 1 - root, SIZE);
        for (size_t i = 0; i < SIZE; i++) {
            assert_int_equal(a.members[i].node, NODES - 1 - b.members[i].node);
            assert_near(a.members[i].gen, b.members[i].gen, 1e-11 * a.members[i].gen);
        }
    }
    circle_finder_close(finder);
    circle_finder_close(other);
    graph_free(&graph);
    graph_free(&mirror);
}

TEST(a_circles_cost_is_capped) {
    struct random random = {3};
    struct graph graph = make_preferential(&random, 30000, 10, UNIT_WEIGHTS);
    for (uint32_t node = 1; node < 30000; node++) graph_set(&graph, 0, node, 1);
    struct circle_finder *finder = circle_finder_open();
    struct circle circle = circle_find(finder, &graph, 20000, 50);
    assert_int_equal(circle.count, 50);
    assert_in_range(circle.arc_visits, 100, 8000);
    circle_finder_close(finder);
    graph_free(&graph);
}

TEST(a_small_part_is_all_in_the_circle) {
    struct random random = {4};
    struct graph graph = make_grid(&random, 1, 6, UNIT_WEIGHTS);
    struct circle_finder *finder = circle_finder_open();
    double before = circle_find(finder, &graph, 0, 10).members[4].gen;
    graph_grow(&graph, 7);
    assert_true(circle_find(finder, &graph, 0, 10).members[4].gen == before);
    graph_set(&graph, 7, 8, 2);
    struct circle circle = circle_find(finder, &graph, 0, 10);
    assert_int_equal(circle.count, 5);
    assert_true(isinf(circle.outside_gen));
    assert_int_equal(circle.members[0].node, 1);
    assert_near(circle_find(finder, &graph, 7, 10).members[0].gen, 0.5, 1e-12);
    assert_int_equal(circle_find(finder, &graph, 6, 10).count, 0);
    assert_int_equal(circle_find(finder, &graph, 99, 10).count, 0);
    circle_finder_close(finder);
    graph_free(&graph);
}

RUN_TESTS(CASE(the_graph_follows_a_plain_table), CASE(a_circle_holds_most_of_the_closest),
          CASE(a_circle_does_not_depend_on_numbering_or_order), CASE(a_circles_cost_is_capped),
          CASE(a_small_part_is_all_in_the_circle))
