/* Cold solves of Eq. 2, for one root or many, each to a proven bound. */
#pragma once

#include "base/workers.h"
#include "gen/kernel.h"

/* The closeness that each node in the root's part of the graph feels towards the root. */
struct solution {
    uint32_t root;
    size_t count;
    const uint32_t *nodes; /* in no particular order, and with the root among them */
    const double *gens;
    /* Every value's relative error is at most this. It is above the tolerance, and may be infinite,
     * if that could not be met. */
    double bound;
    size_t arc_visits;
};

/* Called on any worker, and several at once. `index` is the root's place among those asked for.
 * The solution lasts until it returns. */
typedef void solution_handler(void *argument, size_t index, const struct solution *solution);

/* The graph must not change while the solver is open. Each part is laid out when first needed. */
struct solver *solver_open(const struct graph *graph, const struct kernel *kernel,
                           struct workers *workers);
void solver_close(struct solver *solver);

/* Roots are solved side by side, so many in one call cost far less than one in each. Results do
 * not depend on the number of workers. */
void solver_run(struct solver *solver, const uint32_t *roots, size_t count, double tolerance,
                solution_handler *handle, void *argument);
