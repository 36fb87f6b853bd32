/* A standing root: its GENs, kept within a tolerance while the graph changes.
 *
 * A change disturbs the test of balance.h at the edge's two ends only. Nodes that fail it are
 * relaxed, which may make their neighbours fail, and when none is left the bound holds again. The
 * cost of that follows 1/tolerance and not the graph's size. A change that moves everything, as one
 * at the root or on a bridge can, falls back to a solve of the whole part.
 *
 * It takes 45 bytes a node. Several roots may work on one graph at once, on different threads. */
#pragma once

#include "gen/rows.h"

struct standing_work {
    size_t arc_visits; /* of all kinds, fall-backs included */
    size_t fall_backs;
};

/* Starts unsettled. The graph must outlive it, but need not have the root yet. */
struct standing *standing_open(const struct graph *graph, uint32_t root, double tolerance);
void standing_close(struct standing *standing);

/* Call after each graph_set(), at any time between slices of work. It takes constant time. */
void standing_edge_changed(struct standing *standing, uint32_t a, uint32_t b, double old_weight,
                           double weight);

/* Call instead when the graph was replaced. `part` is NULL, or a copy of the root's part that
 * several roots share while standing_needs_part(). */
void standing_start_over(struct standing *standing, const struct rows *part, uint32_t root_row);
bool standing_needs_part(const struct standing *standing);

/* Does one slice, and returns whether it is settled. A slice stops at the first row's end past
 * `arc_visits`, except that a fall-back cannot stop within one of its passes over the part. */
bool standing_work(struct standing *standing, size_t arc_visits);
/* The same slice, but where it would fall back on a copy of its own, it returns false instead. */
bool standing_work_or_give_up(struct standing *standing, size_t arc_visits);
bool standing_settled(const struct standing *standing);

/* Once settled: infinity out of the root's reach, and otherwise within standing_bound(). */
double standing_gen(const struct standing *standing, uint32_t node);
/* The tolerance, or more if that could not be met. */
double standing_bound(const struct standing *standing);

/* Takes one of the nodes whose GENs have moved, appeared or gone since they were last taken. */
bool standing_take_changed(struct standing *standing, uint32_t *node);
size_t standing_changed_count(const struct standing *standing);

struct standing_work standing_work_done(const struct standing *standing);
size_t standing_memory_bytes(const struct standing *standing);
