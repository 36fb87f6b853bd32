/* GML, the Graph Modelling Language. A node's name is its `label` if all nodes have different ones,
 * and otherwise its `id`. An edge's weight is its `weight`, else its `value`, else 1. */
#pragma once

#include "edges/network.h"

bool gml_recognises(struct bytes text);
MUST_USE bool gml_read(struct bytes text, struct network *network, struct error *error);
