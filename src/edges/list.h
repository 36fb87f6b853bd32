/* Edge lists: a line has two names and perhaps a weight.
 *
 * The first line with an edge decides what stands between the fields: a tab, else a comma or a
 * semicolon (with quotes as in CSV), else spaces. Empty lines are skipped, and so are comments,
 * which start with '#' or '%'. A first line of column names may put the columns in any order. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct listed_edge {
    struct bytes a, b;
    double weight; /* 1 if none is given */
};

/* The edge lasts until it returns. */
typedef bool edge_handler(void *argument, const struct listed_edge *edge, struct error *error);

/* Stops at the first error, which names its line. `header_line` is 0 if there is no header. */
MUST_USE bool edge_list_read(struct bytes text, edge_handler *handle, void *argument,
                             size_t *header_line, struct error *error);
