/* Gets the GENs of `kith gen`'s roots, and prints them in the order of the roots. Each function
 * returns the largest bound on the values that it printed. */
#pragma once

#include "cli/gen/listing.h"
#include "gen/standing.h"

struct report {
    const struct graph *graph;
    const struct listing *listing;
    struct workers *workers;
    const uint32_t *roots;
    size_t count;
    double tolerance;
    bool both; /* the closeness that the root feels towards each node too */
};

double report_solved(const struct report *report);
/* From one settled standing for each root. */
double report_standing(const struct report *report, struct standing *const *standings);
/* From circles of this size, which have no bound. */
void report_estimated(const struct report *report, size_t size);
