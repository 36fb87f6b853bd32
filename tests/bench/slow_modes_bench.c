/* Cold solves of the graphs on which plain iteration crawls. Each has to reach a proven 1e-4 in
 * two seconds, on one core. */
#include <stdio.h>

#include "support/graphs.h"
#include "system/clock.h"

#define TOLERANCE 1e-4
#define SECONDS_MAX 2.0

static bool all_met = true;

static void report(const char *name, struct graph graph, uint32_t root) {
    double start = clock_cpu_s();
    struct solved solved = solve_root(&graph, root, TOLERANCE);
    double seconds = clock_cpu_s() - start;
    bool met = solved.bound <= TOLERANCE && seconds <= SECONDS_MAX;
    printf("%-52s %8u %9zu %7.0f %9.1e %8.3f  %s\n", name, graph_node_count(&graph), graph.arcs,
           (double)solved.arc_visits / (double)graph.arcs, solved.bound, seconds,
           met ? "met" : "MISSED");
    all_met &= met;
    free(solved.gens);
    graph_free(&graph);
}

int main(int count, char **arguments) {
    struct random random = {count > 1 ? strtoull(arguments[1], NULL, 10) : 1};
    printf("%-52s %8s %9s %7s %9s %8s\n", "graph", "nodes", "arcs", "passes", "bound", "seconds");
    report("chain", make_grid(&random, 1, 2000, UNIT_WEIGHTS), 0);
    report("chain, weights 1e-6 to 1e12", make_grid(&random, 1, 2000, WIDE_WEIGHTS), 0);
    report("star, from a leaf", make_star(&random, 100000, UNIT_WEIGHTS), 1);
    report("star, weights 1e-6 to 1e12", make_star(&random, 100000, WIDE_WEIGHTS), 1);
    report("grid, from a corner", make_grid(&random, 300, 300, UNIT_WEIGHTS), 0);
    report("grid, weights 1e-6 to 1e12, from a corner", make_grid(&random, 300, 300, WIDE_WEIGHTS),
           0);
    report("grid, weights 1e-6 to 1e12, from the middle",
           make_grid(&random, 300, 300, WIDE_WEIGHTS), 45150);
    report("cliques of 20, ratio 1e4, joined at random",
           make_clusters(&random, 1000, 20, 1000, 1e4, 1), 0);
    report("cliques of 20, ratio 1e4, in a row", make_clusters(&random, 1000, 20, 1, 1e4, 1), 0);
    report("cliques of 20, ratio 1e18, joined at random",
           make_clusters(&random, 1000, 20, 1000, 1e12, 1e-6), 0);
    report("cliques of 20, ratio 1e18, in a row", make_clusters(&random, 1000, 20, 1, 1e12, 1e-6),
           0);
    report("preferential attachment, weights 1e-6 to 1e12",
           make_preferential(&random, 20000, 5, WIDE_WEIGHTS), 9999);
    return !all_met;
}
