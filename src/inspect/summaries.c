/* Answers that come from the hosts' and the total's counters. */
#include "forest/host.h"
#include "forest/report.h"
#include "forest/totals.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"

static bool add_measures(void *measures, const struct node *node) {
    host_add_measures(node, measures, 1);
    return true;
}

Kith__Locality *inspect_locality(struct state *state, const struct bytes *host,
                                 struct arena *arena) {
    if (!host) {
        struct totals *totals = totals_load(state);
        Kith__Locality *record = report_total(arena, &totals->counts);
        totals_free(totals);
        return record;
    }
    struct counts measures = {0};
    struct node_key key = {state_hash(state, *host), ID_HOST};
    forest_look_up(state, SHELF_HOSTS, &key, 1, add_measures, &measures);
    Kith__Locality *record = report_host(arena, &measures);
    record->host = arena_text(arena, *host);
    return record;
}

static bool add_hours(void *hours, const struct node *node) {
    windows_add(hours, tally_value(node));
    return true;
}

Kith__Locality *inspect_activity(struct state *state, const struct bytes *host, bool minutes,
                                 struct arena *arena) {
    Kith__Locality *record = REPORT_NEW(arena, Kith__Locality, locality);
    if (!host) {
        struct totals *totals = totals_load(state);
        const struct windows *windows = minutes ? &totals->minutes : &totals->hours;
        report_activity(arena, record, windows->all.items, windows->all.count, windows->length_ms);
        totals_free(totals);
        return record;
    }
    struct windows hours = {.length_ms = HOUR_MS};
    struct node_key key = {state_hash(state, *host), ID_ACTIVITY};
    forest_look_up(state, SHELF_HOSTS, &key, 1, add_hours, &hours);
    report_activity(arena, record, hours.all.items, hours.all.count, HOUR_MS);
    record->host = arena_text(arena, *host);
    windows_free(&hours);
    return record;
}

struct listing {
    message_visitor *visit;
    void *argument;
    struct arena arena;
    struct counts measures;
};

static bool list_host(void *argument, const struct node *node) {
    struct listing *listing = argument;
    if (node->key.id != ID_HOST) return true;
    host_add_measures(node, &listing->measures, 1);
    Kith__Locality *record = report_host(&listing->arena, &listing->measures);
    record->host = arena_text(&listing->arena, node_text(node));
    if (record->urls) listing->visit(listing->argument, &record->base);
    counts_clear(&listing->measures);
    arena_reset(&listing->arena);
    return true;
}

void inspect_hosts(struct state *state, const struct bytes *host, message_visitor *visit,
                   void *argument) {
    struct listing listing = {.visit = visit, .argument = argument};
    scan_scope(state, SHELF_HOSTS, host, list_host, &listing);
    arena_free(&listing.arena);
}
