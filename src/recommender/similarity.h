/* The users most like a user, or the items most like an item. Both sum a term over what the two
 * have in common, and divide by their lengths. Between users the term is that of Eq. 6, with a
 * power of 4. Between items it is the product of the residuals. */
#pragma once

#include "recommender/accumulator.h"
#include "recommender/biases.h"

/* Leaves the `wanted` strongest positive similarities in `best`, sorted. `cells` are the node's
 * ratings. A user who is not in the matrix is NAME_NONE. */
void similarity_row(const struct matrix *matrix, const struct biases *biases, enum axis axis,
                    uint32_t node, struct cells cells, size_t wanted, struct accumulator *totals,
                    struct best *best);

/* About how many ratings that visits. */
size_t similarity_cost(const struct matrix *matrix, enum axis axis, uint32_t node);
