/* Newton's method on the levels, for the graphs on which sweeps stall: chains, grids, tight
 * clusters, and weights of very different sizes. It also reaches tolerances that floats cannot. */
#pragma once

#include "gen/balance.h"
#include "gen/rows.h"

enum newton_start {
    NEWTON_COLD,   /* the levels given mean nothing */
    NEWTON_WARM,   /* they are a guess */
    NEWTON_POLISH, /* sweeps found them, so the graph may need no factorisation */
};

struct newton_progress {
    double bound; /* proven for the levels, once the method has ended */
    size_t arc_visits;
};

/* Improves `levels`, by row, in place. */
struct newton *newton_open(const struct rows *rows, uint32_t root, struct level *levels,
                           enum newton_start start, double tolerance);
void newton_close(struct newton *newton);

/* Does a few passes over the rows at most. Returns whether the method has ended, either within the
 * tolerance or because it gets no closer. */
bool newton_advance(struct newton *newton, struct newton_progress *progress);
