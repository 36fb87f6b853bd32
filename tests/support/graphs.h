/* Graphs for the tests and benchmarks of GENs. Release each with graph_free(). */
#pragma once

#include "base/random.h"
#include "gen/solver.h"

/* Weights are drawn evenly on a logarithmic scale. */
struct weight_range {
    double low, high;
};

#define UNIT_WEIGHTS ((struct weight_range){1, 1})
#define WIDE_WEIGHTS ((struct weight_range){1e-6, 1e12})

double draw_weight(struct random *random, struct weight_range range);

/* A chain is a grid of width 1. */
struct graph make_grid(struct random *random, uint32_t width, uint32_t length,
                       struct weight_range range);
/* Node 0 is the hub. */
struct graph make_star(struct random *random, uint32_t leaves, struct weight_range range);
/* Cliques, each tied by two weak edges to cliques at most `reach` before it. */
struct graph make_clusters(struct random *random, uint32_t clusters, uint32_t size, uint32_t reach,
                           double strong, double weak);
/* Edges between nodes drawn evenly, so a sparse one falls into parts. */
struct graph make_random(struct random *random, uint32_t nodes, size_t edges,
                         struct weight_range range);
/* Preferential attachment: each new node brings `links` edges. */
struct graph make_preferential(struct random *random, uint32_t nodes, uint32_t links,
                               struct weight_range range);

/* GENs by node, from the engine. Release `gens` with free(). */
struct solved {
    double *gens;
    double bound;
    size_t arc_visits;
};

/* Fills in one result for each root. */
void solve_roots(const struct graph *graph, const struct kernel *kernel, const uint32_t *roots,
                 size_t count, double tolerance, struct solved *results);
struct solved solve_root(const struct graph *graph, uint32_t root, double tolerance);

/* Small graphs of every hard kind, in turn, with weights from narrow to wide. The reference can
 * solve each in milliseconds. */
struct graph make_small(struct random *random, unsigned kind, struct weight_range *range);

/* Fails the test unless the bound is within the tolerance, and the error within the bound. */
void require_within_bound(const struct graph *graph, uint32_t root, const double *gens,
                          double bound, double tolerance);

/* How many seeds a property test tries: KITH_TEST_SEEDS, for a longer search, or else `usual`. */
unsigned seed_count(unsigned usual);
