#include "gen/dense.h"

#include "gen/descent.h"

struct run {
    const struct dense *matrix;
    struct rows rows;
    const struct kernel *kernel;
    struct dense_query *queries;
    size_t count;
    double tolerance;
    struct rows_survey *surveys;
    /* By query: the lane's verdict, if it did not meet the tolerance. */
    enum lane_status *failures;
};

struct rows_survey {
    size_t arcs;
    float lightest, heaviest;
};

static const float *row_of_matrix(const struct dense *matrix, uint32_t row) {
    return matrix->weights + (size_t)row * matrix->count;
}

static const float *root_row(const struct dense *matrix, const struct dense_query *query) {
    return query->root_weights ? query->root_weights : row_of_matrix(matrix, query->root);
}

static void survey_row(void *argument, size_t row, size_t worker) {
    (void)worker;
    struct run *run = argument;
    const float *weights = row_of_matrix(run->matrix, (uint32_t)row);
    struct rows_survey survey = {0, FLT_MAX, 0};
    double strength = 0;
    for (uint32_t i = 0; i < run->matrix->count; i++) {
        float nonzero = weights[i] > 0 ? weights[i] : FLT_MAX;
        strength += weights[i];
        survey.arcs += weights[i] > 0;
        survey.lightest = nonzero < survey.lightest ? nonzero : survey.lightest;
    }
    survey.heaviest = (float)strength;
    run->surveys[row] = survey;
    run->rows.strengths[row].inner = (float)strength;
    run->rows.starts[row + 1] = (row + 1) * run->matrix->count;
}

static void describe_rows(struct run *run, struct workers *workers) {
    uint32_t count = run->matrix->count;
    run->rows = (struct rows){.count = count,
                              .arcs = 1,
                              .starts = NEW_ARRAY(size_t, (size_t)count + 1),
                              .rough_weights = (float *)run->matrix->weights,
                              .strengths = NEW_ARRAY(struct row_strength, count),
                              .first_leaf = count,
                              .suits_floats = true};
    run->surveys = NEW_ARRAY(struct rows_survey, count);
    workers_for(workers, count, survey_row, run);
    for (uint32_t row = 0; row < count; row++) {
        struct rows_survey survey = run->surveys[row];
        run->rows.arcs += survey.arcs;
        run->rows.suits_floats &= weights_suit_floats(survey.lightest, survey.heaviest);
    }
    free(run->surveys);
}

/* Puts the nodes that can reach the root first in `order`, and returns how many they are. */
static uint32_t find_reachable(const struct dense *matrix, const struct dense_query *query,
                               uint32_t *order) {
    for (uint32_t i = 0; i < matrix->count; i++) order[i] = i;
    order[0] = query->root;
    order[query->root] = 0;
    uint32_t reached = 1;
    for (uint32_t next = 0; next < reached && reached < matrix->count; next++) {
        const float *weights = next ? row_of_matrix(matrix, order[next]) : root_row(matrix, query);
        for (uint32_t i = reached; i < matrix->count; i++) {
            uint32_t node = order[i];
            if (weights[node] == 0) continue;
            order[i] = order[reached];
            order[reached++] = node;
        }
    }
    return reached;
}

static void aim(const struct run *run, struct sweeps *sweeps, size_t lane,
                const struct dense_query *query) {
    uint32_t count = run->matrix->count, *order = NEW_ARRAY(uint32_t, count);
    sweeps_aim(sweeps, lane, query->root, query->root_weights, run->tolerance);
    uint32_t reached = find_reachable(run->matrix, query, order);
    for (uint32_t i = reached; i < count; i++) sweeps_exclude(sweeps, lane, order[i]);
    if (query->warm) {
        struct level *levels = NEW_ARRAY(struct level, count);
        for (uint32_t i = 1; i < reached; i++) levels[order[i]].high = 1 / query->gens[order[i]];
        sweeps_start_from(sweeps, lane, levels);
        free(levels);
    }
    free(order);
}

static void solve_batch(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct run *run = argument;
    size_t lanes = run->kernel->lanes, first = index * lanes;
    size_t used = run->count - first < lanes ? run->count - first : lanes;
    struct sweeps *sweeps = sweeps_open(run->kernel, &run->rows, lanes);
    for (size_t lane = 0; lane < lanes; lane++)
        aim(run, sweeps, lane, &run->queries[first + lane % used]);
    double bounds[LANES_MAX];
    sweeps_finish(sweeps, run->tolerance, bounds);
    for (size_t lane = 0; lane < used; lane++) {
        struct dense_query *query = &run->queries[first + lane];
        for (uint32_t row = 0; row < run->rows.count; row++) {
            bool reached = block_tie(&sweeps->block, row, TIE_DRAG)[lane] < INFINITY;
            query->gens[row] = reached ? 1 / sweeps_level(sweeps, lane, row).high : INFINITY;
        }
        query->gens[query->root] = 0;
        query->bound = bounds[lane];
        run->failures[first + lane] = sweeps->lanes[lane].status;
    }
    sweeps_close(sweeps);
}

static void set_row(struct graph *graph, uint32_t row, const float *weights, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (i != row) graph_set(graph, row, i, weights[i]);
}

/* Newton's method takes what the sweeps could not do, on a sparse copy of the matrix. */
static void solve_on_graph(const struct run *run, struct graph *graph, size_t index) {
    struct dense_query *query = &run->queries[index];
    uint32_t count = run->matrix->count, *row_of = rows_new_index(graph);
    set_row(graph, query->root, root_row(run->matrix, query), count);
    struct rows *rows = rows_open(graph, query->root, row_of);
    set_row(graph, query->root, row_of_matrix(run->matrix, query->root), count);
    struct level *levels = NEW_ARRAY(struct level, rows->count);
    bool blurred = run->failures[index] == LANE_BLURRED;
    for (uint32_t row = 0; blurred && row < rows->count; row++)
        levels[row].high = 1 / query->gens[rows->nodes[row]];
    struct newton *newton = newton_open(rows, row_of[query->root], levels,
                                        blurred ? NEWTON_POLISH : NEWTON_COLD, run->tolerance);
    struct newton_progress progress = {0};
    while (!newton_advance(newton, &progress)) continue;
    query->bound = progress.bound;
    for (uint32_t i = 0; i < count; i++)
        query->gens[i] = row_of[i] == ROW_NONE ? INFINITY : 1 / levels[row_of[i]].high;
    newton_close(newton);
    free(levels);
    rows_close(rows);
    free(row_of);
}

bool dense_solve(const struct dense *matrix, struct dense_query *queries, size_t count,
                 double tolerance, struct workers *workers) {
    struct run run = {.matrix = matrix,
                      .kernel = kernel_available(0),
                      .queries = queries,
                      .count = count,
                      .tolerance = tolerance,
                      .failures = NEW_ARRAY(enum lane_status, count)};
    describe_rows(&run, workers);
    for (size_t i = 0; i < count; i++) queries[i].bound = INFINITY;
    size_t batches = (count + run.kernel->lanes - 1) / run.kernel->lanes;
    if (run.rows.suits_floats) workers_for(workers, batches, solve_batch, &run);
    struct graph graph = {0};
    bool met = true;
    for (size_t i = 0; i < count; i++) {
        if (queries[i].bound <= tolerance) continue;
        for (uint32_t row = graph_node_count(&graph); row < matrix->count; row++)
            set_row(&graph, row, row_of_matrix(matrix, row), row);
        graph_grow(&graph, matrix->count);
        solve_on_graph(&run, &graph, i);
        met &= queries[i].bound <= tolerance;
    }
    graph_free(&graph);
    free(run.failures);
    free(run.rows.starts);
    free(run.rows.strengths);
    return met;
}
