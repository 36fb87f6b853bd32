/* Cold solves to a proven 1e-4, against the paper's iteration from E = 1, which is stopped as soon
 * as its true error is 1e-4. Both sides first copy the graph into flat arrays, which is
 * left out of both times except where a line says otherwise. Times are the processor's, summed
 * over threads.
 *
 *     solve_bench [--ratings FILE] [--edges FILE]
 *
 * The targets are for the MovieLens 1M ratings and the Erdős co-authors, so they are checked only
 * when files are given. Otherwise generated graphs of about those shapes stand in. */
#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "edges/network.h"
#include "gen/circle.h"
#include "reference/gens.h"
#include "support/graphs.h"
#include "support/neighbours.h"
#include "system/clock.h"
#include "system/pool.h"

#define TOLERANCE 1e-4

enum { SAMPLE = 12, CIRCLE_SIZE = 300 };

static bool all_met = true;

static void print_ratio(const char *what, double seconds, double ratio, double target) {
    printf("  %-36s %9.3f ms a root %8.2f times", what, seconds * 1e3, ratio);
    if (target > 0) printf("  target %g: %s", target, ratio >= target ? "met" : "MISSED");
    printf("\n");
    all_met &= ratio >= target;
}

/* Only the sweeps are timed, and not the looks at the error. */
static double time_jacobi(struct jacobi *jacobi, uint32_t root, const double *truth,
                          size_t *sweeps) {
    double seconds = 0;
    jacobi_start(jacobi, root);
    for (; reference_error(jacobi->gens, truth, jacobi->count) > TOLERANCE; ++*sweeps) {
        double start = clock_cpu_s();
        jacobi_sweep(jacobi, root);
        seconds += clock_cpu_s() - start;
    }
    return seconds;
}

static void check_bound(void *argument, size_t index, const struct solution *solution) {
    (void)argument, (void)index;
    INVARIANT(solution->bound <= TOLERANCE);
}

/* Processor seconds for each root. A solver lays the graph out in its first run. */
static double time_solver(struct solver *solver, const uint32_t *roots, size_t count) {
    double start = clock_cpu_s();
    solver_run(solver, roots, count, TOLERANCE, check_bound, NULL);
    return (clock_cpu_s() - start) / (double)count;
}

static double time_all_roots(const struct graph *graph, struct workers *workers) {
    uint32_t count = graph_node_count(graph), *roots = NEW_ARRAY(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) roots[i] = i;
    struct solver *solver = solver_open(graph, kernel_available(0), workers);
    double seconds = time_solver(solver, roots, count);
    solver_close(solver);
    free(roots);
    return seconds;
}

static void divide(void *argument, size_t index, size_t worker) {
    (void)argument, (void)index, (void)worker;
    INVARIANT(kernel_available(0)->divide(1 << 26) > 0);
}

/* Work that shares nothing, to show how much of a second core there is to be had. */
static double time_arithmetic(struct workers *workers) {
    double start = clock_steady_s();
    workers_for(workers, 200, divide, NULL);
    return clock_steady_s() - start;
}

static void report_all_roots(const struct graph *graph, double baseline, double target) {
    struct workers *two = pool_open(2);
    double start = clock_steady_s(), one_core = time_all_roots(graph, &workers_alone);
    double middle = clock_steady_s(), two_cores = time_all_roots(graph, two);
    double speed_up = (middle - start) / (clock_steady_s() - middle);
    print_ratio("all roots, with the copy", one_core, baseline / one_core, target);
    print_ratio("the same on two cores", two_cores, baseline / two_cores, 0);
    print_ratio("two cores against one, by the clock", one_core / speed_up, speed_up,
                target > 0 ? 1.8 : 0);
    printf("  %-56s %8.2f times\n", "the same for bare arithmetic",
           time_arithmetic(&workers_alone) / time_arithmetic(two));
    pool_close(two);
}

/* The share of the root's circle that is among its truly closest. */
static double circle_recall(struct circle circle, const double *truth, uint32_t count) {
    double found = 0;
    for (size_t i = 0; i < circle.count; i++) {
        size_t closer = 0;
        for (uint32_t node = 0; node < count; node++)
            closer += truth[node] < truth[circle.members[i].node];
        found += closer <= circle.count;
    }
    return found / (double)circle.count;
}

static void report(const char *name, const struct graph *graph, double all_target,
                   double one_target) {
    uint32_t count = graph_node_count(graph);
    struct jacobi jacobi = jacobi_open(graph);
    struct circle_finder *finder = circle_finder_open();
    struct random random = {1};
    double baseline = 0, alone = 0, with_copy = 0, recall = 0;
    size_t sweeps = 0, visits = 0;
    for (int i = 0; i < SAMPLE; i++) {
        uint32_t root = random_below(&random, count);
        struct solved truth = solve_root(graph, root, 1e-9);
        baseline += time_jacobi(&jacobi, root, truth.gens, &sweeps) / SAMPLE;
        struct solver *solver = solver_open(graph, kernel_available(0), &workers_alone);
        with_copy += time_solver(solver, &root, 1) / SAMPLE;
        alone += time_solver(solver, &root, 1) / SAMPLE;
        solver_close(solver);
        recall += circle_recall(circle_find(finder, graph, root, CIRCLE_SIZE), truth.gens, count) /
                  SAMPLE;
        free(truth.gens);
    }
    printf("%s: %u nodes, %zu arcs\n", name, count, graph->arcs);
    printf("  %-36s %9.3f ms a root, %zu sweeps\n", "the paper's iteration", baseline * 1e3,
           sweeps / SAMPLE);
    print_ratio("one root", alone, baseline / alone, one_target);
    print_ratio("one root, with the copy", with_copy, baseline / with_copy, 0);
    report_all_roots(graph, baseline, all_target);
    double start = clock_cpu_s();
    for (uint32_t root = 0; root < count; root++)
        visits += circle_find(finder, graph, root, CIRCLE_SIZE).arc_visits;
    printf("  %-36s %9.3f ms a root, %zu arc visits, %.0f%% among the true %d closest\n", "circles",
           (clock_cpu_s() - start) * 1e3 / count, visits / count, 100 * recall, CIRCLE_SIZE);
    circle_finder_close(finder);
    jacobi_close(&jacobi);
}

static void report_edges(const char *path) {
    struct buffer text = {0};
    FILE *file = fopen(path, "r");
    if (!file) perror(path), exit(1);
    while (!feof(file) && !ferror(file))
        text.size += fread(buffer_reserve(&text, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
    struct network network = {0};
    struct error error;
    if (!network_read(&network, buffer_bytes(&text), &error)) puts(error.text), exit(1);
    report(path, &network.graph, 70, 0);
    network_free(&network);
    buffer_free(&text);
}

static void report_generated(void) {
    struct random random = {1};
    struct graph graph = make_preferential(&random, 3000, 40, (struct weight_range){1, 4});
    report("preferential attachment, mean degree 80", &graph, 0, 0);
    graph_free(&graph);
    graph = make_preferential(&random, 3000, 3, UNIT_WEIGHTS);
    for (uint32_t leaf = 3000; leaf < 10000; leaf++)
        graph_set(&graph, leaf, random_below(&random, 500), 1);
    report("a core with many leaves", &graph, 0, 0);
    graph_free(&graph);
}

int main(int count, char **arguments) {
    if (count == 1) report_generated();
    for (int i = 1; i < count; i += 2) {
        if (i + 1 < count && strcmp(arguments[i], "--edges") == 0) {
            report_edges(arguments[i + 1]);
        } else if (i + 1 < count && strcmp(arguments[i], "--ratings") == 0) {
            struct graph graph = neighbour_graph(arguments[i + 1]);
            report(arguments[i + 1], &graph, 300, 50);
            graph_free(&graph);
        } else {
            fputs("usage: solve_bench [--ratings FILE] [--edges FILE]\n", stderr);
            return 2;
        }
    }
    return !all_met;
}
