#include "dashboard/contents.h"

#include "base/ascii.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "hosts/topics.h"
#include "proto/closeness.pb-c.h"
#include "recommender/tables.h"
#include "system/clock.h"
#include "system/entropy.h"
#include "json/parse_message.h"

enum {
    REJECTED_BYTES_SHOWN = 300,
    /* A call to Kafka takes much longer than this to give up. */
    SILENCE_MS_MAX = 8000,
};

const struct topic *const board_topics[] = {
    &locality_topic, &closeness_topic, &recommendations_topic, &alerts_topic, &rejected_topic, NULL,
};

const char *const user_measures[] = {"ratings", "updated", NULL};

struct board *board_open(void) {
    struct board *board = NEW(struct board);
    monitor_init(&board->monitor);
    uint64_t seed = entropy_draw();
    board->users.names.seed = board->crawl.hosts.names.seed = seed;
    board->crawl.directories.names.seed = seed;
    return board;
}

void board_clear(struct board *board) {
    monitor_enter(&board->monitor);
    crawl_free(&board->crawl);
    roster_free(&board->users);
    recent_free(&board->alerts);
    recent_free(&board->rejected);
    trends_free(&board->trends);
    monitor_leave(&board->monitor);
}

void board_close(struct board *board) {
    if (!board) return;
    board_clear(board);
    buffer_free(&board->state);
    buffer_free(&board->instances);
    free(board->folder);
    free(board);
}

static void take_list(struct roster *users, struct bytes user, const Kith__Recommendations *list,
                      struct bytes wire) {
    if (!list) {
        roster_erase(users, user);
        return;
    }
    double values[] = {list->support ? list->support->user_ratings : 0, (double)list->time_ms};
    roster_put(users, user, wire, values, COUNT_OF(values));
}

static void take_closeness(struct crawl *crawl, struct bytes key, const Kith__Closeness *record) {
    struct bytes seed = ascii_take_until(&key, ' ');
    crawl_take_closeness(crawl, seed, key, record ? record->gen : MEASURE_ABSENT,
                         record && record->crawled);
}

static void shorten(Kith__Rejected *rejected, int64_t time_ms) {
    rejected->time_ms = time_ms;
    if (rejected->value.len > REJECTED_BYTES_SHOWN) rejected->value.len = REJECTED_BYTES_SHOWN;
    rejected->record_key.len = 0;
}

void board_take_message(struct board *board, const struct topic *topic, struct bytes key,
                        ProtobufCMessage *message, int64_t time_ms) {
    if (topic->kind == TOPIC_LOG ? !message : !key.size || memchr(key.data, '\0', key.size)) return;
    if (topic == &rejected_topic && message) shorten((Kith__Rejected *)message, time_ms);
    struct buffer packed = {0};
    if (message && topic != &closeness_topic) message_pack(&packed, message);
    struct bytes wire = buffer_bytes(&packed);

    monitor_enter(&board->monitor);
    board->outputs++;
    if (topic == &locality_topic)
        crawl_take_locality(&board->crawl, key, (Kith__Locality *)message, wire);
    if (topic == &closeness_topic) take_closeness(&board->crawl, key, (Kith__Closeness *)message);
    if (topic == &recommendations_topic)
        take_list(&board->users, key, (Kith__Recommendations *)message, wire);
    if (topic == &alerts_topic) recent_add(&board->alerts, time_ms, wire);
    if (topic == &rejected_topic) recent_add(&board->rejected, time_ms, wire);
    monitor_leave(&board->monitor);
    buffer_free(&packed);
}

void board_take_at(struct board *board, const struct outgoing *record, int64_t time_ms) {
    const struct topic *topic = record->topic;
    /* No view shows the activity of one host. */
    if (!topics_include(board_topics, topic) ||
        (topic == &locality_topic && bytes_start_with(record->key, bytes_of("activity/"))))
        return;
    struct arena arena = {0};
    ProtobufCMessage *message =
        record->value.data ? json_or_wire_to_message(&arena, topic->message, record->value) : NULL;
    if (message || !record->value.data)
        board_take_message(board, topic, record->key, message, time_ms);
    arena_free(&arena);
}

void board_take(struct board *board, const struct outgoing *record) {
    board_take_at(board, record, clock_wall_ms());
}

static void note_measures(struct board *board, const struct board_news *news) {
    struct trends *trends = &board->trends;
    trends_add(trends, "events", (double)news->events);
    trends_add(trends, "outputs", (double)board->outputs);
    trends_add(trends, "rejected", (double)board->rejected.seen);
    const Kith__Summary *summary = news->state.summary;
    for (size_t i = 0; summary && i < summary->n_topics; i++) {
        trends_add(trends, "lag", (double)summary->topics[i]->lag);
        trends_add(trends, "backlog", (double)summary->topics[i]->backlog);
    }
    VEC_EACH (gauge, &news->gauges) trends_add(trends, gauge->name, gauge->value);
}

void board_tell(struct board *board, const struct board_news *news) {
    monitor_enter(&board->monitor);
    board->reported_ms = clock_wall_ms();
    board->state.size = board->instances.size = 0;
    message_pack(&board->state, &news->state.base);
    message_pack(&board->instances, &news->instances.base);
    trends_advance(&board->trends, board->reported_ms);
    trends_blank(&board->trends);
    if (news->state.phase == KITH__BOARD_STATE__PHASE__LIVE) note_measures(board, news);
    monitor_leave(&board->monitor);
}

void board_report(struct board *board, const struct health *health, const struct engine *engine) {
    Kith__TopicSummary all = KITH__TOPIC_SUMMARY__INIT;
    all.lag = health->lag;
    all.backlog = health->backlog;
    Kith__Summary summary = KITH__SUMMARY__INIT;
    summary.settled = !health->catching_up && !health->lag && !health->backlog;
    summary.n_topics = 1;
    summary.topics = (Kith__TopicSummary *[]){&all};

    struct board_news news = BOARD_NEWS_INIT;
    news.state.phase = KITH__BOARD_STATE__PHASE__LIVE;
    news.state.instances = 1;
    news.state.catching_up = health->catching_up;
    news.state.summary = &summary;
    news.events = health->input_records;
    VEC_EACH (running, &engine->tasks)
        VEC_EACH (gauge, &(*running)->task.gauges) VEC_PUSH(&news.gauges, *gauge);
    board_tell(board, &news);
    VEC_FREE(&news.gauges);
}

Kith__BoardState *board_state(const struct board *board, struct arena *arena) {
    Kith__BoardState *state =
        message_unpack(arena, &kith__board_state__descriptor, buffer_bytes(&board->state));
    if (board->folder) state->source = arena_text(arena, bytes_of(board->folder));
    state->version = KITH_VERSION;
    state->time_ms = clock_wall_ms();
    state->has_api |= board->has_api;
    state->alerts = board->alerts.seen;
    state->rejected = board->rejected.seen;
    bool is_silent = state->on_kafka && state->time_ms - board->reported_ms > SILENCE_MS_MAX;
    if (is_silent && state->phase != KITH__BOARD_STATE__PHASE__CUT_OFF) {
        state->phase = KITH__BOARD_STATE__PHASE__CUT_OFF;
        state->trouble = "a broker does not answer, or a transaction has been left open";
    }
    return state;
}
