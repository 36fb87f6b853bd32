#include "gen/solver.h"

#include "gen/descent.h"

/* Fewer roots than this are quicker one at a time than in the lanes of one block. */
enum { BATCH_ROOTS_MIN = 3 };

struct scratch {
    struct sweeps *sweeps;
    VEC(double) gens;
};

struct solver {
    const struct graph *graph;
    const struct kernel *kernel;
    struct workers *workers;
    struct scratch *scratches;
    VEC(struct rows *) parts;
    uint32_t *row_of, *part_of;
};

struct request {
    uint32_t part, row;
    size_t index;
};

/* Requests in one part. */
struct batch {
    const struct request *requests;
    size_t count;
};

struct run {
    struct solver *solver;
    VEC(struct batch) batches;
    double tolerance;
    solution_handler *handle;
    void *argument;
};

struct solver *solver_open(const struct graph *graph, const struct kernel *kernel,
                           struct workers *workers) {
    struct solver *solver = NEW(struct solver);
    *solver = (struct solver){.graph = graph,
                              .kernel = kernel,
                              .workers = workers,
                              .scratches = NEW_ARRAY(struct scratch, workers->count),
                              .row_of = rows_new_index(graph),
                              .part_of = NEW_ARRAY(uint32_t, graph->nodes.count)};
    return solver;
}

void solver_close(struct solver *solver) {
    for (size_t i = 0; i < solver->workers->count; i++) {
        sweeps_close(solver->scratches[i].sweeps);
        VEC_FREE(&solver->scratches[i].gens);
    }
    VEC_EACH (part, &solver->parts) rows_close(*part);
    VEC_FREE(&solver->parts);
    free(solver->scratches);
    free(solver->row_of);
    free(solver->part_of);
    free(solver);
}

static void lay_out(struct solver *solver, uint32_t node) {
    if (solver->row_of[node] != ROW_NONE) return;
    struct rows *rows = rows_open(solver->graph, node, solver->row_of);
    for (uint32_t row = 0; row < rows->count; row++)
        solver->part_of[rows->nodes[row]] = (uint32_t)solver->parts.count;
    VEC_PUSH(&solver->parts, rows);
}

static void deliver(const struct run *run, const struct request *request, double *gens,
                    struct newton_progress progress) {
    const struct rows *rows = run->solver->parts.items[request->part];
    gens[request->row] = 0;
    struct solution solution = {
        rows->nodes[request->row], rows->count, rows->nodes, gens, progress.bound,
        progress.arc_visits};
    run->handle(run->argument, request->index, &solution);
}

static void finish_alone(const struct run *run, const struct request *request,
                         struct descent *descent, double *gens) {
    descent_finish(descent);
    for (uint32_t row = 0; row < descent->rows->count; row++)
        gens[row] = 1 / descent->levels[row].high;
    deliver(run, request, gens, descent->progress);
    descent_close(descent);
}

/* Lane by lane, with one pass over the block. */
static void read_lanes(const struct block *block, size_t lanes, double *gens) {
    enum { TILE = 64 };
    size_t count = block->rows->count;
    for (size_t first = 0; first < count; first += TILE) {
        size_t end = first + TILE < count ? first + TILE : count;
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t row = first; row < end; row++)
                gens[lane * count + row] =
                    1 / ((double)block->bases[lane] + block->offsets[row * block->lanes + lane]);
    }
}

static void solve_together(const struct run *run, struct batch batch, const struct rows *rows,
                           struct scratch *scratch) {
    const struct kernel *kernel = run->solver->kernel;
    if (!scratch->sweeps || scratch->sweeps->block.rows != rows) {
        sweeps_close(scratch->sweeps);
        scratch->sweeps = sweeps_open(kernel, rows, kernel->lanes);
    }
    struct sweeps *sweeps = scratch->sweeps;
    sweeps_reset(sweeps);
    for (size_t lane = 0; lane < kernel->lanes; lane++)
        sweeps_aim(sweeps, lane, batch.requests[lane % batch.count].row, NULL, run->tolerance);
    double bounds[LANES_MAX];
    sweeps_finish(sweeps, run->tolerance, bounds);
    read_lanes(&sweeps->block, batch.count, scratch->gens.items);
    for (size_t lane = 0; lane < batch.count; lane++) {
        const struct request *request = &batch.requests[lane];
        double *gens = scratch->gens.items + lane * rows->count;
        struct newton_progress progress = {bounds[lane], (sweeps->count + 1) * rows->arcs};
        if (bounds[lane] <= run->tolerance) {
            deliver(run, request, gens, progress);
            continue;
        }
        struct descent *rest = descent_take_over(sweeps, lane, run->tolerance);
        rest->progress.arc_visits = progress.arc_visits;
        finish_alone(run, request, rest, gens);
    }
}

static void solve_batch(void *argument, size_t index, size_t worker) {
    const struct run *run = argument;
    struct batch batch = run->batches.items[index];
    const struct rows *rows = run->solver->parts.items[batch.requests->part];
    struct scratch *scratch = &run->solver->scratches[worker];
    VEC_RESERVE(&scratch->gens, batch.count * rows->count);
    if (batch.count > 1) {
        solve_together(run, batch, rows, scratch);
        return;
    }
    struct descent *descent =
        descent_open(run->solver->kernel, rows, batch.requests->row, NULL, run->tolerance);
    finish_alone(run, batch.requests, descent, scratch->gens.items);
}

/* Roots in nearby rows are alike, so their lanes tend to finish together. */
static int by_part_and_row(const void *left, const void *right) {
    const struct request *a = left, *b = right;
    if (a->part != b->part) return a->part < b->part ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void form_batches(struct run *run, struct request *requests, size_t count) {
    qsort(requests, count, sizeof *requests, by_part_and_row);
    for (size_t first = 0, size; first < count; first += size) {
        uint32_t part = requests[first].part;
        size_t most = run->solver->parts.items[part]->suits_floats ? run->solver->kernel->lanes : 1;
        for (size = 1; size < most && first + size < count; size++)
            if (requests[first + size].part != part) break;
        if (size < BATCH_ROOTS_MIN) size = 1;
        VEC_PUSH(&run->batches, (struct batch){requests + first, size});
    }
}

void solver_run(struct solver *solver, const uint32_t *roots, size_t count, double tolerance,
                solution_handler *handle, void *argument) {
    struct run run = {solver, {0}, tolerance, handle, argument};
    struct request *requests = NEW_ARRAY(struct request, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t root = roots[i];
        if (graph_node(solver->graph, root)->degree == 0) {
            handle(argument, i, &(struct solution){root, 1, &root, &(double){0}, 0, 0});
            continue;
        }
        lay_out(solver, root);
        requests[kept++] = (struct request){solver->part_of[root], solver->row_of[root], i};
    }
    form_batches(&run, requests, kept);
    workers_for(solver->workers, run.batches.count, solve_batch, &run);
    VEC_FREE(&run.batches);
    free(requests);
}
