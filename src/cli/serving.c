#include "cli/serving.h"

#include "system/priority.h"

/* Without a broker, the board is told what the API is told. */

static void tell_opened(void *argument, struct tables *tables) {
    struct serving *serving = argument;
    const struct observer *api = api_observer(serving->api);
    api->opened(api->argument, tables);
    board_load(serving->board, tables);
}

static void tell_record(void *argument, const struct outgoing *record) {
    struct serving *serving = argument;
    const struct observer *api = api_observer(serving->api);
    api->record(api->argument, record);
    board_take(serving->board, record);
}

static void tell_report(void *argument, const struct health *health, const struct engine *engine) {
    struct serving *serving = argument;
    const struct observer *api = api_observer(serving->api);
    board_report(serving->board, health, engine);
    api->report(api->argument, health, engine);
}

static void tell_closing(void *argument) {
    const struct observer *api = api_observer(((struct serving *)argument)->api);
    api->closing(api->argument);
}

static size_t ask_memory_bytes(void *argument) {
    const struct observer *api = api_observer(((struct serving *)argument)->api);
    return api->memory_bytes(api->argument);
}

bool serving_open(struct serving *serving, const struct invocation *call, struct error *error) {
    *serving = (struct serving){.server = http_open(call->options, error)};
    if (!serving->server) return false;
    serving->api = api_open(serving->server, call->topology, call->options);
    serving->board = board_open();
    board_serve(serving->board, serving->server, true);
    if (options_given(call->options, "brokers")) {
        serving->observer = *api_observer(serving->api);
        serving->watch = watch_start(serving->board, call->topology, call->options, true);
    } else {
        serving->observer = (struct observer){serving,     tell_opened,  tell_record,
                                              tell_report, tell_closing, ask_memory_bytes};
    }
    /* The server's threads come first. This one goes on to ingest, and to start the workers. */
    priority_favour_latency();
    bool started = http_start(serving->server, error);
    priority_give_way();
    return started;
}

void serving_stop(struct serving *serving) {
    if (serving->api) api_stop(serving->api);
    http_close(serving->server);
    serving->server = NULL;
}

void serving_close(struct serving *serving) {
    serving_stop(serving);
    if (serving->api) api_close(serving->api);
    watch_stop(serving->watch);
    board_close(serving->board);
}
