#include "api/stored.h"

#include <microhttpd.h>

#include "system/clock.h"
#include "system/monitor.h"

/* Enough for an instance to start, or for its operators to be opened again. */
enum { PATIENCE_MS = 2000 };

struct stored {
    struct monitor monitor;
    struct tables *tables;
    size_t readers;
    bool has_begun;
    struct event_rules rules;
};

struct stored *stored_open(void) {
    struct stored *stored = NEW(struct stored);
    monitor_init(&stored->monitor);
    return stored;
}

void stored_close(struct stored *stored) {
    free(stored);
}

void stored_begin(struct stored *stored, struct tables *tables) {
    monitor_enter(&stored->monitor);
    stored->tables = tables;
    stored->rules = event_rules_of(tables->state.options, 0);
    stored->has_begun = true;
    monitor_wake(&stored->monitor);
    monitor_leave(&stored->monitor);
}

void stored_end(struct stored *stored) {
    monitor_enter(&stored->monitor);
    stored->tables = NULL;
    while (stored->readers) monitor_wait(&stored->monitor);
    monitor_leave(&stored->monitor);
}

bool stored_enter(struct stored *stored, struct snapshot *snapshot, struct http_request *request) {
    struct timespec deadline = monitor_deadline(PATIENCE_MS);
    monitor_enter(&stored->monitor);
    while (!stored->tables && monitor_wait_until(&stored->monitor, deadline)) {
    }
    struct tables *live = stored->tables;
    stored->readers += live != NULL;
    monitor_leave(&stored->monitor);
    if (!live) {
        http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                         "the instance is starting, or reconnecting to Kafka");
        return false;
    }
    struct tables *frozen = tables_freeze(live);
    *snapshot = (struct snapshot){&frozen->state, .tables = frozen};
    return true;
}

void stored_leave(struct stored *stored, struct snapshot *snapshot) {
    tables_close(snapshot->tables);
    monitor_enter(&stored->monitor);
    if (--stored->readers == 0) monitor_wake(&stored->monitor);
    monitor_leave(&stored->monitor);
}

bool stored_await(struct stored *stored) {
    struct timespec deadline = monitor_deadline(PATIENCE_MS);
    monitor_enter(&stored->monitor);
    while (!stored->has_begun && monitor_wait_until(&stored->monitor, deadline)) {
    }
    bool has_begun = stored->has_begun;
    monitor_leave(&stored->monitor);
    return has_begun;
}

bool stored_rules(struct stored *stored, struct event_rules *rules) {
    bool known = stored_await(stored);
    monitor_enter(&stored->monitor);
    *rules = stored->rules;
    monitor_leave(&stored->monitor);
    rules->now_ms = clock_wall_ms();
    return known;
}
