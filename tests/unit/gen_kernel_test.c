/* Each kernel that this processor can run, against Eq. 2 written out in scalars. */
#include "gen/sweeps.h"
#include "support/graphs.h"
#include "support/test.h"

enum { NODES = 150 };

struct sums {
    long double strength, s, q;
};

static struct sums sum_row(const struct rows *rows, const long double *gens, uint32_t row) {
    struct sums sums = {0};
    for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
        long double w = rows->rough_weights[at];
        long double t = w / (w * gens[rows->neighbours ? rows->neighbours[at] : at % NODES] + 1);
        sums = (struct sums){sums.strength + w, sums.s + w * t, sums.q + t * t};
    }
    return sums;
}

static void read_gens(const struct sweeps *sweeps, size_t lane, long double *gens) {
    for (uint32_t row = 0; row < NODES; row++) {
        struct level level = sweeps_level(sweeps, lane, row);
        gens[row] = row == sweeps->lanes[lane].root ? 0 : 1 / ((long double)level.high + level.low);
    }
}

static void check_sweep(struct sweeps *sweeps) {
    const struct rows *rows = sweeps->block.rows;
    long double expected[LANES_MAX][NODES] = {0}, gens[NODES];
    for (size_t lane = 0; lane < sweeps->block.lanes; lane++) {
        read_gens(sweeps, lane, expected[lane]);
        for (uint32_t row = 0; row < NODES; row++) {
            struct sums sums = sum_row(rows, expected[lane], row);
            if (row != sweeps->lanes[lane].root) expected[lane][row] = sums.strength / sums.s;
        }
    }
    sweeps->kernel->sweep(&sweeps->block, &(struct sweep_sums){0});
    for (size_t lane = 0; lane < sweeps->block.lanes; lane++) {
        read_gens(sweeps, lane, gens);
        for (uint32_t row = 0; row < NODES; row++)
            assert_near(gens[row], expected[lane][row], 2e-6 * gens[row]);
    }
}

static void check_proof(const struct sweeps *sweeps) {
    double strains[LANES_MAX];
    sweeps->kernel->prove(&sweeps->block, strains);
    for (size_t lane = 0; lane < sweeps->block.lanes; lane++) {
        long double gens[NODES], worst = 0;
        read_gens(sweeps, lane, gens);
        for (uint32_t row = 0; row < NODES; row++) {
            struct sums sums = sum_row(sweeps->block.rows, gens, row);
            if (row != sweeps->lanes[lane].root)
                worst =
                    fmaxl(worst, fabsl(gens[row] * sums.s - sums.strength) / (gens[row] * sums.q));
        }
        assert_true(strains[lane] >= worst);
        assert_near(strains[lane], worst, 1e-10);
    }
}

static void check_kernel(const struct kernel *kernel, const struct rows *rows, size_t lanes) {
    struct sweeps *sweeps = sweeps_open(kernel, rows, lanes);
    for (size_t lane = 0; lane < lanes; lane++) {
        sweeps_aim(sweeps, lane, (uint32_t)(lane * 7 % 20), NULL, 1e-4);
        sweeps->block.relaxations[lane] = 1;
    }
    for (int i = 0; i < 3; i++) check_sweep(sweeps);
    check_proof(sweeps);
    while (sweeps_step(sweeps)) continue;
    check_proof(sweeps);
    sweeps->block.offsets[NODES * lanes - 1] = NAN;
    double strains[LANES_MAX] = {0};
    kernel->prove(&sweeps->block, strains);
    assert_true(strains[lanes - 1] == INFINITY && (lanes == 1 || strains[0] < 1e-3));
    sweeps_close(sweeps);
}

/* Rows from 2 arcs to more than one piece of a sum, with weights that floats hold exactly. */
static struct rows *open_rows(void) {
    struct random random = {1};
    struct graph graph = make_preferential(&random, NODES, 2, UNIT_WEIGHTS);
    for (uint32_t node = 1; node < NODES; node++)
        for (uint32_t hub = 0; hub < node && hub < 30; hub++)
            if (node % (hub + 2) != 0 && node < 130 - hub * 3)
                graph_set(&graph, hub, node, 0.25 * (1 + random_below(&random, 40)));
    uint32_t *row_of = rows_new_index(&graph);
    struct rows *rows = rows_open(&graph, 0, row_of);
    free(row_of);
    graph_free(&graph);
    return rows;
}

TEST(sparse_rows) {
    struct rows *rows = open_rows();
    for (size_t rank = 0; kernel_available(rank); rank++) {
        print_message("%s\n", kernel_available(rank)->name);
        check_kernel(kernel_available(rank), rows, 1);
        check_kernel(kernel_available(rank), rows, kernel_available(rank)->lanes);
    }
    rows_close(rows);
}

TEST(matrix_rows) {
    struct rows *sparse = open_rows(), matrix = *sparse;
    static float weights[NODES * NODES];
    size_t starts[NODES + 1] = {0};
    for (size_t row = 0; row < NODES; row++) {
        starts[row + 1] = starts[row] + NODES;
        for (size_t at = sparse->starts[row]; at < sparse->starts[row + 1]; at++)
            weights[starts[row] + sparse->neighbours[at]] = sparse->rough_weights[at];
    }
    matrix.starts = starts;
    matrix.rough_weights = weights;
    matrix.neighbours = NULL;
    matrix.weights = NULL;
    for (size_t rank = 0; kernel_available(rank); rank++)
        check_kernel(kernel_available(rank), &matrix, kernel_available(rank)->lanes);
    rows_close(sparse);
}

RUN_TESTS(CASE(sparse_rows), CASE(matrix_rows))
