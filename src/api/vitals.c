#include "api/vitals.h"

#include <stdio.h>

#include "api/context.h"
#include "api/models.h"
#include "http/metrics.h"
#include "proto/api.pb-c.h"
#include "system/clock.h"
#include "system/monitor.h"
#include "system/resident.h"

/* A sum under a topic and, for an operator's gauge, a name. */
struct sample {
    const struct topic *topic;
    const char *name;
    double value;
};

typedef VEC(struct sample) samples;

struct vitals {
    int64_t started_ms;
    _Atomic uint64_t posted_events;
    samples unreported_outputs;

    struct monitor monitor;
    struct health health;
    /* The models' change at which the instance last became restored and caught up. */
    uint64_t caught_up_at;
    uint64_t restarts;
    int64_t committed_ms;
    samples tasks, gauges, outputs;
};

struct vitals *vitals_open(void) {
    struct vitals *vitals = NEW(struct vitals);
    vitals->started_ms = clock_wall_ms();
    monitor_init(&vitals->monitor);
    return vitals;
}

void vitals_close(struct vitals *vitals) {
    VEC_FREE(&vitals->unreported_outputs);
    VEC_FREE(&vitals->tasks);
    VEC_FREE(&vitals->gauges);
    VEC_FREE(&vitals->outputs);
    free(vitals);
}

static void add_to(samples *sums, struct sample added) {
    VEC_EACH (sum, sums) {
        if (sum->topic != added.topic || (added.name && strcmp(sum->name, added.name) != 0))
            continue;
        sum->value += added.value;
        return;
    }
    VEC_PUSH(sums, added);
}

void vitals_count_output(struct vitals *vitals, const struct topic *output) {
    add_to(&vitals->unreported_outputs, (struct sample){output, NULL, 1});
}

void vitals_count_posted(struct vitals *vitals, uint64_t events) {
    vitals->posted_events += events;
}

static bool is_caught_up(const struct health *health) {
    return health->restored && health->knows_lag && !health->catching_up;
}

void vitals_report(struct vitals *vitals, const struct health *health, const struct engine *engine,
                   uint64_t change) {
    monitor_enter(&vitals->monitor);
    if (!is_caught_up(&vitals->health)) vitals->caught_up_at = change;
    if (health->commits != vitals->health.commits) vitals->committed_ms = clock_wall_ms();
    vitals->health = *health;
    vitals->tasks.count = vitals->gauges.count = 0;
    VEC_EACH (running, &engine->tasks) {
        const struct task *task = &(*running)->task;
        add_to(&vitals->tasks, (struct sample){task->input, NULL, 1});
        VEC_EACH (gauge, &task->gauges)
            add_to(&vitals->gauges, (struct sample){task->input, gauge->name, gauge->value});
    }
    VEC_EACH (output, &vitals->unreported_outputs) add_to(&vitals->outputs, *output);
    vitals->unreported_outputs.count = 0;
    monitor_leave(&vitals->monitor);
}

void vitals_interrupt(struct vitals *vitals, bool by_failure) {
    monitor_enter(&vitals->monitor);
    vitals->health.restored = false;
    vitals->tasks.count = vitals->gauges.count = 0;
    vitals->restarts += by_failure;
    monitor_leave(&vitals->monitor);
}

/* Inside the monitor. */
static bool is_ready(const struct vitals *vitals, struct models_progress models) {
    return is_caught_up(&vitals->health) && models.exact >= vitals->caught_up_at;
}

static void reply_to_probe(struct http_request *request, unsigned code, const char *status) {
    Kith__Probe probe = KITH__PROBE__INIT;
    probe.status = (char *)status;
    http_reply_json(request, code, &probe.base);
}

void api_healthz(void *argument, struct http_request *request) {
    (void)argument;
    reply_to_probe(request, MHD_HTTP_OK, "alive");
}

void api_readyz(void *argument, struct http_request *request) {
    struct api *api = argument;
    struct vitals *vitals = api->vitals;
    struct models_progress models = models_progress(api->models);
    monitor_enter(&vitals->monitor);
    bool ready = is_ready(vitals, models), restored = vitals->health.restored;
    monitor_leave(&vitals->monitor);
    if (ready)
        reply_to_probe(request, MHD_HTTP_OK, "ready");
    else
        reply_to_probe(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                       restored ? "catching_up" : "restoring");
}

/* Topics and gauges are named in the code, so their names need no escapes. */
static void add_samples(struct buffer *out, const char *name, const char *type, const char *help,
                        const samples *sums) {
    metric_family(out, name, type, help);
    VEC_EACH (sum, sums) {
        buffer_printf(out, "%s{topic=\"%s\"", name, sum->topic->name);
        if (sum->name) buffer_printf(out, ",name=\"%s\"", sum->name);
        buffer_printf(out, "} %.15g\n", sum->value);
    }
}

static void add_instance(struct buffer *out, const struct vitals *vitals,
                         struct models_progress models) {
    const struct health *health = &vitals->health;
    const struct {
        const char *name, *help;
        double value;
    } singles[] = {
        {"kith_ready", "1 if /readyz answers 200.", is_ready(vitals, models)},
        {"kith_restored", "1 if all of its state is restored.", health->restored},
        {"kith_catching_up", "1 while it works through a backfill.", health->catching_up},
        {"kith_lag_records", "Offsets known to wait in its partitions.", (double)health->lag},
        {"kith_backlog", "Pieces of deferred work still to do.", (double)health->backlog},
        {"kith_query_staleness_seconds", "Age of the oldest commit that queries do not fully show.",
         models.behind_s},
        {"kith_last_commit_timestamp_seconds", "When it last committed; 0 if it has not.",
         (double)vitals->committed_ms / 1000},
        {"kith_commits_total", "Commits.", (double)health->commits},
        {"kith_restarts_total", "Times that it went back to its last commit.",
         (double)vitals->restarts},
        {"kith_input_records_total", "Input records committed.", (double)health->input_records},
        {"kith_rejected_records_total", "Input records rejected.",
         (double)health->rejected_records},
        {"kith_posted_events_total", "Events accepted over HTTP.", (double)vitals->posted_events},
    };
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        metric_single(out, singles[i].name, singles[i].help, singles[i].value);
    add_samples(out, "kith_output_records_total", "counter", "Output records committed.",
                &vitals->outputs);
    add_samples(out, "kith_tasks", "gauge", "Partitions that it runs.", &vitals->tasks);
    add_samples(out, "kith_task_gauge", "gauge", "The operators' gauges, summed over its tasks.",
                &vitals->gauges);
}

void api_metrics(void *argument, struct http_request *request) {
    struct api *api = argument;
    struct buffer *out = &request->reply;
    metric_family(out, "kith_build_info", "gauge", "The version of kith.");
    buffer_printf(out, "kith_build_info{version=\"" KITH_VERSION "\"} 1\n");
    /* A report follows its change, so with both locks, no backlog and no staleness mean rest. */
    monitor_enter(&api->vitals->monitor);
    add_instance(out, api->vitals, models_progress(api->models));
    monitor_leave(&api->vitals->monitor);
    http_add_metrics(api->server, out);
    metric_single(out, "process_cpu_seconds_total", "Processor time.", clock_cpu_s());
    metric_single(out, "process_resident_memory_bytes", "Resident memory.",
                  (double)resident_bytes());
    metric_single(out, "process_start_time_seconds", "When it started.",
                  (double)api->vitals->started_ms / 1000);
    http_reply(request, MHD_HTTP_OK, METRICS_CONTENT_TYPE);
}
