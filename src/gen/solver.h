/* Cold solves of Eq. 2, for one root or many, each to a proven bound. */
#pragma once

#include "base/workers.h"
#include "gen/kernel.h"
#include "gen/solution.h"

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
