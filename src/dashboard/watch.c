#include "dashboard/watch.h"

#include "dashboard/contents.h"
#include "forest/report.h"
#include "kafka/progress.h"
#include "kafka/uplink.h"
#include "system/clock.h"
#include "system/log.h"

enum { REPORT_EVERY_MS = 500, RETRY_AFTER_MS = 1000, REPORTS_PER_TOPIC_CHECK = 2, STALL_S = 10 };

struct watch {
    struct board *board;
    const struct topology *topology;
    struct options options;
    bool on_demand;
    atomic_bool stop;
    pthread_t thread;
    bool is_cut_off;
};

/* One pass over the topics from their beginnings, which lasts while they stay the same topics. */
struct pass {
    struct watch *watch;
    struct uplink uplink;
    struct progress progress;
    struct follower follower;
    /* For each partition: its first offset, the next to read, and its end when the pass began. */
    struct places firsts, nexts, ends;
    /* The sum of the status topic's offsets, and when it last grew or no input waited. */
    int64_t status_offsets;
    double moved_s;
    struct arena arena;
};

static struct board_news news_from(const struct watch *watch, Kith__BoardState__Phase phase) {
    struct board_news news = BOARD_NEWS_INIT;
    news.state.phase = phase;
    news.state.on_kafka = true;
    news.state.source = (char *)options_text(&watch->options, "prefix");
    return news;
}

static void tell_trouble(struct watch *watch, struct error *error) {
    if (!watch->is_cut_off) log_warning("the dashboard is cut off from Kafka: %s", error->text);
    watch->is_cut_off = true;
    struct board_news news = news_from(watch, KITH__BOARD_STATE__PHASE__CUT_OFF);
    news.state.trouble = error->text;
    board_tell(watch->board, &news);
}

static bool begin(struct pass *pass, struct error *error) {
    struct watch *watch = pass->watch;
    struct kafka *kafka = &pass->uplink.kafka;
    if (!uplink_connect(&pass->uplink, error)) return false;
    pass->progress.deployment = &pass->uplink.deployment;
    pass->follower = follower_open(kafka);
    for (const struct topic *const *topic = board_topics; *topic; topic++) {
        const struct remote_topic *remote =
            admin_find_topic(&pass->uplink.deployment.topics, *topic);
        places_add(&pass->firsts, remote);
        places_add(&pass->nexts, remote);
        places_add(&pass->ends, remote);
    }
    size_t count = pass->nexts.all.count;
    if (!admin_find_edges(kafka, EDGE_FIRST, pass->firsts.all.items, count, error) ||
        !admin_find_edges(kafka, EDGE_STABLE, pass->ends.all.items, count, error))
        return false;
    board_clear(watch->board);
    for (size_t i = 0; i < count; i++) {
        if (!follower_add(&pass->follower, pass->nexts.all.items[i], error)) return false;
        pass->nexts.all.items[i] = pass->firsts.all.items[i];
    }
    return true;
}

static void end(struct pass *pass) {
    follower_close(&pass->follower);
    progress_close(&pass->progress);
    uplink_drop(&pass->uplink);
    VEC_FREE(&pass->firsts.all);
    VEC_FREE(&pass->nexts.all);
    VEC_FREE(&pass->ends.all);
    arena_free(&pass->arena);
}

static bool read_for_a_while(struct pass *pass, struct error *error) {
    double until_s = clock_steady_s() + REPORT_EVERY_MS / 1e3;
    while (!pass->watch->stop && clock_steady_s() < until_s) {
        struct delivery got;
        if (!follower_poll(&pass->follower, 50, &got, error)) return false;
        if (got.kind == DELIVERED_RECORD)
            board_take_at(pass->watch->board,
                          &(struct outgoing){got.place.topic, .key = got.key, .value = got.value},
                          got.time_ms);
        VEC_EACH (next, &pass->nexts.all)
            if (next->topic == got.place.topic && next->partition == got.place.partition)
                next->offset = delivery_next_offset(&got);
    }
    return true;
}

static double read_share(const struct pass *pass) {
    int64_t unread = 0, all = 0;
    for (size_t i = 0; i < pass->ends.all.count; i++) {
        int64_t last = pass->ends.all.items[i].offset, next = pass->nexts.all.items[i].offset;
        all += last - pass->firsts.all.items[i].offset;
        if (next < last) unread += last - next;
    }
    return unread ? 1 - (double)unread / (double)all : 1;
}

static void add_status(struct board_news *news, const Kith__Status *status, struct arena *arena) {
    for (size_t i = 0; i < status->n_gauges; i++)
        VEC_PUSH(&news->gauges, (struct gauge){status->gauges[i]->name, status->gauges[i]->value});
    Kith__InstanceTable *table = &news->instances;
    size_t at = 0;
    while (at < table->n_instances && strcmp(table->instances[at]->instance, status->instance) != 0)
        at++;
    if (at == table->n_instances)
        table->instances[table->n_instances++] = REPORT_NEW(arena, Kith__InstanceRow, instance_row);
    Kith__InstanceRow *row = table->instances[at];
    row->partitions++;
    row->backlog += status->backlog;
    if (status->time_ms < row->time_ms) return;
    row->instance = status->instance;
    row->address = status->address;
    row->time_ms = status->time_ms;
    news->state.has_api |= *status->address != '\0';
}

static void add_statuses(struct board_news *news, struct pass *pass) {
    news->instances.instances =
        ARENA_ARRAY(&pass->arena, Kith__InstanceRow *, pass->progress.entries.count);
    VEC_EACH (remote, &pass->uplink.deployment.topics.all) {
        for (uint32_t partition = 0; partition < remote->partitions; partition++) {
            const Kith__Status *status =
                progress_status(&pass->progress, (struct place){remote->topic, partition, 0});
            if (!status) continue;
            add_status(news, status, &pass->arena);
            if (remote->topic->kind == TOPIC_INPUT && status->next_offset > 0)
                news->events += (uint64_t)status->next_offset;
        }
    }
}

/* An idle instance writes nothing, so one that has stopped only shows once input waits for it. */
static void judge_pace(Kith__BoardState *state, struct pass *pass) {
    bool input_waits = false;
    for (size_t i = 0; i < state->summary->n_topics; i++) {
        const Kith__TopicSummary *topic = state->summary->topics[i];
        uint64_t lag = *topic->needs_option ? 0 : topic->lag;
        input_waits |= lag > 0;
        state->catching_up |= topic->restoring || lag > BACKFILL_RECORDS;
    }
    int64_t offsets = 0;
    VEC_EACH (place, &pass->progress.read.all) offsets += place->offset;
    if (!input_waits || offsets != pass->status_offsets || pass->moved_s == 0)
        pass->moved_s = clock_steady_s();
    pass->status_offsets = offsets;
    state->stalled = clock_steady_s() - pass->moved_s > STALL_S;
}

static bool report(struct pass *pass, struct error *error) {
    struct watch *watch = pass->watch;
    struct board_news news = news_from(watch, KITH__BOARD_STATE__PHASE__LIVE);
    news.state.read_share = read_share(pass);
    if (news.state.read_share < 1) news.state.phase = KITH__BOARD_STATE__PHASE__READING;

    if (admin_find_topic(&pass->uplink.deployment.topics, &status_topic)->partitions) {
        const Kith__Summary *summary = news.state.summary =
            progress_summarise(&pass->progress, error);
        if (!summary) return false;
        judge_pace(&news.state, pass);
        add_statuses(&news, pass);
        news.state.instances = (uint32_t)news.instances.n_instances;
    }
    if (watch->is_cut_off) log_info("the dashboard reads from Kafka again");
    watch->is_cut_off = false;
    board_tell(watch->board, &news);
    VEC_FREE(&news.gauges);
    arena_reset(&pass->arena);
    return true;
}

/* While the brokers are away the follower keeps its places, so a failed report ends nothing. */
static bool follow(struct pass *pass, struct error *error) {
    struct watch *watch = pass->watch;
    for (size_t round = 1; !watch->stop; round++) {
        bool reported = report(pass, error);
        if (!reported) tell_trouble(watch, error);
        if (!watch->stop && (!reported || round % REPORTS_PER_TOPIC_CHECK == 0) &&
            deployment_topics_changed(&pass->uplink.deployment))
            return true;
        if (!read_for_a_while(pass, error)) return false;
    }
    return true;
}

static void *run(void *argument) {
    struct watch *watch = argument;
    struct monitor *monitor = &watch->board->monitor;
    monitor_enter(monitor);
    while (watch->on_demand && !watch->board->was_asked && !watch->stop) monitor_wait(monitor);
    monitor_leave(monitor);

    while (!watch->stop) {
        struct pass pass = {.watch = watch,
                            .uplink = {watch->topology, .options = &watch->options}};
        struct error error;
        bool ok = begin(&pass, &error) && follow(&pass, &error);
        end(&pass);
        if (ok) continue;
        tell_trouble(watch, &error);
        struct timespec deadline = monitor_deadline(RETRY_AFTER_MS);
        monitor_enter(monitor);
        while (!watch->stop && monitor_wait_until(monitor, deadline)) continue;
        monitor_leave(monitor);
    }
    return NULL;
}

struct watch *watch_start(struct board *board, const struct topology *topology,
                          const struct options *options, bool on_demand) {
    struct watch *watch = NEW(struct watch);
    *watch = (struct watch){board, topology, options_copy(options), .on_demand = on_demand};
    /* Trying again costs nothing here, and stopping has to wait for the call under way. */
    struct error error;
    if (!options_given(options, "broker-timeout"))
        INVARIANT(options_set(&watch->options, "broker-timeout", "5", &error));
    watch->thread = thread_start(run, watch);
    return watch;
}

void watch_stop(struct watch *watch) {
    if (!watch) return;
    struct monitor *monitor = &watch->board->monitor;
    monitor_enter(monitor);
    watch->stop = true;
    monitor_wake(monitor);
    monitor_leave(monitor);
    pthread_join(watch->thread, NULL);
    options_free(&watch->options);
    free(watch);
}
