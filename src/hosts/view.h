/* The host graph with a standing root for each seed that this instance owns.
 *
 * Work goes in rounds: apply the changes that are pending, settle every seed, and let the owners
 * take the news. Changes that come meanwhile wait for the next round, so results get out however
 * fast the crawl is. */
#pragma once

#include "dataflow/operator.h"
#include "gen/standing.h"
#include "hosts/graph.h"

struct watch {
    struct standing *standing;
    host_list doubted; /* hosts to look at again, besides those whose GENs have changed */
    uint32_t seed;
    bool starts_over; /* it is new, the graph is, or local work has given up */
};

struct host_view {
    struct host_graph hosts;
    VEC(struct watch *) watches;
    host_pairs applying;
    /* The copies that watches which started over are solved on, and each node's row there. */
    VEC(struct rows *) parts;
    uint32_t *row_of;
    struct rows *unfinished_part;
    /* The host graph is read only when there is work for it, so that a start need not wait. */
    uint32_t loaded_partitions;
    /* Its tasks take turns, so that a round stays short. */
    uint64_t loading_round, working_round;
};

extern const struct view_type host_view_type;

/* Reads a slice of the stored graph, and returns whether the view has it all. */
bool host_view_load(struct host_view *view);

struct watch *host_view_watch(struct host_view *view, uint32_t seed, double tolerance);
void host_view_unwatch(struct host_view *view, struct watch *watch);

/* What is left until this watch has caught up and its news is taken. */
size_t host_view_backlog(const struct host_view *view, const struct watch *watch);
/* A slice of work for all watches. */
void host_view_work(struct host_view *view, struct workers *workers);
/* Takes a host whose GEN or state may have changed. There is none until the watch has settled. */
bool host_view_take_news(const struct host_view *view, struct watch *watch, uint32_t *node);
