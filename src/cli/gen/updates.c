#include "cli/gen/updates.h"

#include <stdio.h>

#include "base/sort.h"
#include "edges/list.h"
#include "system/clock.h"
#include "system/log.h"

struct reading {
    struct network *network;
    update_list *updates;
};

static bool add_update(void *argument, const struct listed_edge *edge, struct error *error) {
    const struct reading *reading = argument;
    struct update update = {.weight = edge->weight};
    if (!network_node(reading->network, edge->a, &update.a, error) ||
        !network_node(reading->network, edge->b, &update.b, error))
        return false;
    if (update.a == update.b)
        reading->network->self_loops++;
    else
        VEC_PUSH(reading->updates, update);
    return true;
}

bool updates_read(struct bytes text, struct network *network, update_list *updates,
                  struct error *error) {
    size_t header_line;
    return edge_list_read(text, add_update, &(struct reading){network, updates}, &header_line,
                          error);
}

struct effort {
    size_t arc_visits, fall_backs, moved;
};

static struct effort settle(struct standing *const *standings, size_t count,
                            const struct update *update, double old_weight) {
    struct effort effort = {0};
    for (size_t i = 0; i < count; i++) {
        struct standing_work before = standing_work_done(standings[i]);
        if (update)
            standing_edge_changed(standings[i], update->a, update->b, old_weight, update->weight);
        standing_work(standings[i], SIZE_MAX);
        struct standing_work after = standing_work_done(standings[i]);
        effort.arc_visits += after.arc_visits - before.arc_visits;
        effort.fall_backs += after.fall_backs - before.fall_backs;
        for (uint32_t node; standing_take_changed(standings[i], &node);) effort.moved++;
    }
    return effort;
}

void updates_apply(const update_list *updates, struct graph *graph,
                   struct standing *const *standings, size_t count, const struct listing *listing) {
    struct effort cold = settle(standings, count, NULL, 0), total = {0};
    keyed_list visits = {0};
    double start_s = clock_steady_s();
    VEC_EACH (update, updates) {
        double old_weight = graph_set(graph, update->a, update->b, update->weight);
        struct effort effort = settle(standings, count, update, old_weight);
        total.arc_visits += effort.arc_visits;
        total.fall_backs += effort.fall_backs;
        total.moved += effort.moved;
        VEC_PUSH(&visits, (struct keyed){effort.arc_visits, 0});
        if (!listing) continue;
        struct bytes a = listing_name(listing, update->a), b = listing_name(listing, update->b);
        printf("%.*s\t%.*s\t%.15g\t%zu\t%zu\t%zu\n", BYTES_ARG(a), BYTES_ARG(b), update->weight,
               effort.arc_visits, effort.moved, effort.fall_backs);
    }
    log_info("the first solve took %zu arc visits", cold.arc_visits);
    if (visits.count == 0) return;
    keyed_sort(&visits);
    log_info("%zu changes in %.3g s: %zu arc visits (median %zu, mean %.0f, most %zu), %zu values "
             "moved, %zu fall-backs to a full solve",
             visits.count, clock_steady_s() - start_s, total.arc_visits,
             (size_t)visits.items[visits.count / 2].key,
             (double)total.arc_visits / (double)visits.count,
             (size_t)visits.items[visits.count - 1].key, total.moved, total.fall_backs);
    VEC_FREE(&visits);
}
