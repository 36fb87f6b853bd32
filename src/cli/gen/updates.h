/* `kith gen --updates`: edge changes, applied one at a time to standing roots. */
#pragma once

#include "cli/gen/listing.h"
#include "gen/standing.h"

struct update {
    uint32_t a, b;
    double weight;
};

typedef VEC(struct update) update_list;

/* Reads an edge list. Its new names become nodes, and its self-loops are counted and dropped. */
MUST_USE bool updates_read(struct bytes text, struct network *network, update_list *updates,
                           struct error *error);

/* Settles the roots before the first change and after each. Notes the work in all, and with a
 * listing prints that of each change too. */
void updates_apply(const update_list *updates, struct graph *graph,
                   struct standing *const *standings, size_t count, const struct listing *listing);
