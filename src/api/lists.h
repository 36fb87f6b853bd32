/* Users' top lists, kept as the JSON that was sent, since computing one costs many times what
 * serving it does.
 *
 * A list from the present model is exact. One from an earlier model is computed again, unless the
 * model is still changing and lists already take their share of the time. Then it stands in,
 * unless the user has lost a rating. An item that has since been rated, hidden or erased is
 * replaced by one of the next best, which are kept for that: users mostly rate what their lists
 * hold. */
#pragma once

#include "api/models.h"
#include "proto/recommendations.pb-c.h"

/* A list that has been out of date for this long is never served. */
enum { LIST_STALE_S_MAX = 30 };
enum { LIST_SPARES = 4 };

struct lists *lists_open(size_t bytes_max);
void lists_close(struct lists *lists);
size_t lists_memory_bytes(struct lists *lists);

struct list_query {
    const struct model_lease *lease;
    uint32_t user, size;
    double now_s;
};

/* Appends the list to `out`, unless it should be computed. */
MUST_USE bool lists_serve(struct lists *lists, const struct list_query *query, struct buffer *out);
/* Items beyond the query's size are spares. `cost_s` is how long it all took to compute. */
void lists_keep(struct lists *lists, const struct list_query *query, const Kith__Prediction *list,
                double cost_s);
