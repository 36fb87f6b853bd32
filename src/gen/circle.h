/* A root's circle: its closest nodes, found from the root outwards at a cost that does not follow
 * the graph's size. The GENs are estimates with no bound; say so wherever they are shown.
 *
 * Apart from rounding and the order of ties, a circle depends neither on how nodes are numbered
 * nor on the order in which edges came. */
#pragma once

#include "gen/graph.h"

struct circle_member {
    uint32_t node;
    double gen; /* the closeness that the node feels towards the root */
};

struct circle {
    const struct circle_member *members; /* closest first, without the root */
    size_t count;
    double outside_gen; /* of the closest node left out, or infinity if none was found */
    size_t arc_visits;
};

/* One thread's scratch memory, 9 bytes a node. It serves any graph, and grows with it. */
struct circle_finder *circle_finder_open(void);
void circle_finder_close(struct circle_finder *finder);

/* At most `size` members, which last until the finder's next use. It only reads the graph. */
struct circle circle_find(struct circle_finder *finder, const struct graph *graph, uint32_t root,
                          size_t size);
