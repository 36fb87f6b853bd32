/* An approximate LU factorisation of the Jacobian of Eq. 2, to precondition Newton's method.
 *
 * The Jacobian is that of a flow: each node passes to its neighbours, and leaks, in proportion to
 * its change of level. Eliminating a node joins all its neighbours. Up to three of them, that is
 * done exactly. For more, a random tree stands in for the clique, with the same expected rates, so
 * the fill stays near the size of the graph. A pivot is a sum of rates and a leak, with no
 * subtraction, so weights of very different sizes cost no accuracy. */
#pragma once

#include "gen/balance.h"
#include "gen/rows.h"

/* The rate at which an edge passes on a change of level at one end, and the rest of its weight. */
static inline double rate_passed(double w, double x) {
    double share = w / (w + x);
    return w * share * share;
}

static inline double rate_lost(double w, double x) {
    return x == INFINITY ? w : w * x / (w + x) * ((2 * w + x) / (w + x));
}

/* Reads the levels now, and the rows until it is closed. */
struct elimination *elimination_open(const struct rows *rows, const struct level *levels);
void elimination_close(struct elimination *elimination);

/* Eliminates nodes until about `arcs` arcs are handled, and adds those to `visits`. Returns whether
 * the factorisation is complete. */
bool elimination_advance(struct elimination *elimination, size_t arcs, size_t *visits);

/* Turns residuals into changes of level, in place. The root's entry must be 0, and stays so.
 * Returns the arcs visited. */
size_t elimination_solve(const struct elimination *elimination, double *values);
