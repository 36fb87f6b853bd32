/* Eq. 2 solved in plain, slow ways, to hold the engine against. */
#pragma once

#include "gen/graph.h"

/* Each node's GEN to about 20 digits before rounding, or infinity out of the root's reach. It costs
 * nodes times the square of the widest gap between neighbours' numbers. Release it with free(). */
double *reference_gens(const struct graph *graph, uint32_t root);

/* The largest relative error in `gens`, by node. Infinite if they disagree on what is reachable. */
double reference_error(const double *gens, const double *truth, size_t count);

/* The paper's method, on a connected graph. */
struct jacobi {
    uint32_t count;
    size_t *starts;
    uint32_t *neighbours;
    double *weights, *strengths;
    double *gens, *next;
};

struct jacobi jacobi_open(const struct graph *graph);
void jacobi_close(struct jacobi *jacobi);
/* Sets E = 1. */
void jacobi_start(struct jacobi *jacobi, uint32_t root);
void jacobi_sweep(struct jacobi *jacobi, uint32_t root);
