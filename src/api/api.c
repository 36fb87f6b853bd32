#include "api/context.h"

#include "api/closeness.h"
#include "api/lists.h"
#include "api/peers.h"
#include "api/relay.h"
#include "api/stored.h"
#include "api/vitals.h"
#include "recommender/view.h"

enum { SCANS_MAX = 4 };

static const struct http_route routes[] = {
    {"GET", "/healthz", api_healthz, .needs_no_token = true},
    {"GET", "/readyz", api_readyz, .needs_no_token = true},
    {"GET", "/v1/recommend", api_recommend, .takes = "user like n item exclude reasons"},
    {"POST", "/v1/recommend", api_recommend, .takes = ""},
    {"GET", "/v1/predict", api_predict, .takes = "user like item reasons"},
    {"POST", "/v1/predict", api_predict, .takes = ""},
    {"GET", "/v1/closest-users", api_closest_users, .takes = "user n"},
    {"GET", "/v1/similar-items", api_similar_items, .takes = "item n"},
    {"POST", "/v1/events", api_post_events, .takes = ""},
    {"DELETE", "/v1/users", api_erase_user, .takes = "user"},
    {"GET", "/v1/locality", api_locality, .takes = "host"},
    {"GET", "/v1/directories", api_directories, .takes = "host path n only"},
    {"GET", "/v1/closeness", api_closeness, .takes = "seed n"},
    {"GET", "/metrics", .handle = api_metrics},
};

/* A model that is still being restored would give wrong answers that look right. */
static void check_models_held(struct api *api) {
    if (api->holds_models) return;
    struct snapshot snapshot = {&api->tables->state, .tables = api->tables};
    struct error ignored;
    api->holds_models = true;
    for (const struct topic *const *table = recommender_view.tables; *table; table++)
        api->holds_models = api->holds_models && snapshot_holds_all(&snapshot, *table, &ignored);
}

static void on_opened(void *argument, struct tables *tables) {
    struct api *api = argument;
    api->tables = tables;
    api->holds_models = false;
    check_models_held(api);
    models_load(api->models, &tables->state, api->holds_models);
    rankings_note_row(api->rankings, NULL);
    rankings_commit(api->rankings);
    stored_begin(api->stored, tables);
}

static void on_record(void *argument, const struct outgoing *record) {
    struct api *api = argument;
    if (topic_is_output(record->topic)) {
        vitals_count_output(api->vitals, record->topic);
    } else {
        models_stage(api->models, record);
        rankings_note_row(api->rankings, record);
    }
}

static void on_report(void *argument, const struct health *health, const struct engine *engine) {
    struct api *api = argument;
    check_models_held(api);
    rankings_commit(api->rankings);
    struct health seen = *health;
    seen.restored &= api->holds_models;
    seen.catching_up |= api->loading;
    vitals_report(api->vitals, &seen, engine, models_commit(api->models, api->holds_models));
}

static void on_closing(void *argument) {
    struct api *api = argument;
    vitals_interrupt(api->vitals, api->relay != NULL);
    stored_end(api->stored);
}

static size_t memory_bytes(void *argument) {
    struct api *api = argument;
    return models_memory_bytes(api->models) + lists_memory_bytes(api->lists);
}

struct api *api_open(struct http_server *server, const struct topology *topology,
                     const struct options *options) {
    struct api *api = NEW(struct api);
    *api = (struct api){
        .server = server,
        .topology = topology,
        .options = options_copy(options),
        .observer = {api, on_opened, on_record, on_report, on_closing, memory_bytes},
        .vitals = vitals_open(),
        .stored = stored_open(),
        .models = models_open(),
        .lists = lists_open((size_t)options_int(options, "memory") / 16),
        .rankings = rankings_open(),
        .postbox = postbox_open(),
    };
    lane_init(&api->scans, SCANS_MAX);
    lane_init(&api->solves, 1);
    if (options_given(options, "brokers")) {
        api->relay = relay_start(api->postbox, topology, &api->options);
        api->peers = peers_open(topology, &api->options);
    }
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        struct http_route route = routes[i];
        route.argument = api;
        http_add_route(server, route);
    }
    return api;
}

void api_stop(struct api *api) {
    postbox_shut(api->postbox);
}

void api_close(struct api *api) {
    if (api->relay) relay_stop(api->relay);
    if (api->peers) peers_close(api->peers);
    postbox_close(api->postbox);
    rankings_close(api->rankings);
    lists_close(api->lists);
    models_close(api->models);
    stored_close(api->stored);
    vitals_close(api->vitals);
    options_free(&api->options);
    free(api);
}

const struct observer *api_observer(struct api *api) {
    return &api->observer;
}

struct postbox *api_postbox(struct api *api) {
    return api->postbox;
}

void api_set_loading(struct api *api, bool loading) {
    api->loading = loading;
}
