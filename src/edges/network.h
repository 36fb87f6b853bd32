/* A graph whose nodes have names, and the two text formats that fill it. Zeroed, it is empty. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "gen/graph.h"

struct network_edge {
    uint32_t a, b;
    double weight;
};

struct network {
    struct graph graph;
    struct names names;
    VEC(struct network_edge) edges; /* until the text is read */

    /* What the user should be told about how the text was read. */
    size_t repeats, self_loops;
    size_t header_line; /* 0 if there was none */
};

/* Reads GML or an edge list, whichever the text is. Lines end in LF. An error names its line. */
MUST_USE bool network_read(struct network *network, struct bytes text, struct error *error);
void network_free(struct network *network);

/* The node with this name, which is added if it is new. */
MUST_USE bool network_node(struct network *network, struct bytes name, uint32_t *node,
                           struct error *error);
/* For the readers. Edges are undirected, and the weights of one that repeats add up. A self-loop or
 * a weight of 0 adds nothing, since Eq. 2 has no place for either. */
void network_add_edge(struct network *network, uint32_t a, uint32_t b, double weight);

/* Takes 0, or a number that a graph can hold. `decimal_comma` is as in number_parse(). */
MUST_USE bool weight_parse(struct bytes text, bool decimal_comma, double *weight,
                           struct error *error);
