#include "kafka/member.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "kafka/farewell.h"
#include "kafka/follower.h"
#include "kafka/intake.h"
#include "kafka/offsets.h"
#include "kafka/producer.h"
#include "kafka/purge.h"
#include "system/clock.h"

enum { RECORDS_PER_FOLLOWER_TURN = 1024 };

struct member {
    struct client client;
    struct deployment *deployment;
    struct kafka *kafka;
    rd_kafka_t *consumer;
    char *id; /* in the group, as of the first assignment */
    rd_kafka_queue_t *events;
    rd_kafka_event_t *last;
    const rd_kafka_topic_t *last_handle;
    const struct topic *last_topic;
    struct intake intake;
    struct follower follower;
    struct producer producer;
    struct purge purge;
    size_t polls;
    bool follower_busy;
    /* A queue writes to this pipe when it stops being empty. */
    int doorbell[2];
    /* The partitions of the last rebalance. */
    struct places changed;
    bool rebalancing; /* `last` is a rebalance that still needs its answer */
};

static struct member *member_of(struct client *client) {
    return (struct member *)client;
}

static enum outcome outcome_of(struct member *member, bool ok) {
    return ok ? OUTCOME_OK : member->kafka->failure;
}

static enum outcome check(struct member *member, rd_kafka_resp_err_t code, const char *detail) {
    return outcome_of(member,
                      !code || kafka_fail(member->kafka, code, detail, &member->client.error));
}

/* Takes the failure, if there is one. */
static enum outcome check_object(struct member *member, rd_kafka_error_t *failure) {
    enum outcome outcome =
        check(member, rd_kafka_error_code(failure), rd_kafka_error_string(failure));
    rd_kafka_error_destroy(failure);
    return outcome;
}

static enum outcome check_list(struct member *member, rd_kafka_resp_err_t code,
                               const rd_kafka_topic_partition_list_t *list) {
    for (int i = 0; !code && i < list->cnt; i++) code = list->elems[i].err;
    return check(member, code, NULL);
}

static const struct topic *topic_named(const struct member *member, const char *name) {
    VEC_EACH (remote, &member->deployment->topics.all)
        if (strcmp(remote->name.text, name) == 0) return remote->topic;
    return NULL;
}

static int64_t now_ms(struct client *client) {
    (void)client;
    return clock_wall_ms();
}

/* The changed partitions, with the slots that they go with. */
static rd_kafka_topic_partition_list_t *changed_with_slots(struct member *member) {
    rd_kafka_topic_partition_list_t *list =
        kafka_partition_list(member->kafka, member->changed.all.items, member->changed.all.count);
    const rd_kafka_topic_partition_list_t *slots =
        rd_kafka_event_topic_partition_list(member->last);
    for (int i = 0; i < slots->cnt; i++)
        rd_kafka_topic_partition_list_add(list, slots->elems[i].topic, slots->elems[i].partition)
            ->offset = 0;
    return list;
}

static enum outcome take(struct client *client) {
    struct member *member = member_of(client);
    TRY(outcome_of(member,
                   offsets_find(member->deployment, member->consumer, member->changed.all.items,
                                member->changed.all.count, &member->client.error)));
    rd_kafka_topic_partition_list_t *list = changed_with_slots(member);
    for (int i = 0; i < list->cnt; i++)
        intake_add(&member->intake, member->consumer, &list->elems[i]);
    /* librdkafka would look for the leaders of new partitions up to a second later. */
    if (list->cnt) kafka_renew_metadata(member->consumer);
    /* Paused first, as a fetch that found nothing would hold up the next one. */
    enum outcome outcome =
        check_list(member, rd_kafka_pause_partitions(member->consumer, list), list);
    if (outcome == OUTCOME_OK) {
        outcome = check_object(member, rd_kafka_incremental_assign(member->consumer, list));
        member->rebalancing = false;
    }
    rd_kafka_topic_partition_list_destroy(list);
    return outcome;
}

/* An input may have more partitions than there are slots. */
static void add_partitions_of_slot(struct member *member, uint32_t slot) {
    const struct remote_topics *topics = &member->deployment->topics;
    uint32_t slots = admin_find_topic(topics, &slots_topic)->partitions;
    VEC_EACH (remote, &topics->all) {
        if (remote->topic->kind != TOPIC_INPUT && remote->topic->kind != TOPIC_ROUTED) continue;
        for (uint32_t partition = slot; partition < remote->partitions; partition += slots)
            VEC_PUSH(&member->changed.all, (struct place){remote->topic, partition, 0});
    }
}

static enum outcome on_rebalance(struct member *member, rd_kafka_event_t *event,
                                 struct delivery *delivery) {
    member->rebalancing = true;
    if (!member->id) member->id = rd_kafka_memberid(member->consumer);
    if (rd_kafka_assignment_lost(member->consumer) || !member->id || !*member->id)
        return check(member, RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST,
                     "the group has given our partitions to other instances");
    const rd_kafka_topic_partition_list_t *slots = rd_kafka_event_topic_partition_list(event);
    member->changed.all.count = 0;
    for (int i = 0; i < slots->cnt; i++) {
        uint32_t slot = (uint32_t)slots->elems[i].partition;
        /* Two instances would count the same partitions as theirs. */
        if (slot >= admin_find_topic(&member->deployment->topics, &slots_topic)->partitions)
            return check(member, RD_KAFKA_RESP_ERR__STATE, "the slots topic has gained partitions");
        add_partitions_of_slot(member, slot);
    }
    bool assigned = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    delivery->kind = assigned ? DELIVERED_ASSIGNED : DELIVERED_REVOKED;
    delivery->partitions = member->changed.all.items;
    delivery->partition_count = member->changed.all.count;
    return OUTCOME_OK;
}

/* librdkafka mends a connection by itself. For anything else, a new session finds the cause. */
static enum outcome on_complaint(struct member *member, rd_kafka_resp_err_t code,
                                 const char *detail) {
    char cause[512];
    rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(member->consumer, cause, sizeof cause);
    if (fatal) return check(member, fatal, cause);
    bool passing = code == RD_KAFKA_RESP_ERR__TRANSPORT ||
                   code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ||
                   code == RD_KAFKA_RESP_ERR__RESOLVE || code == RD_KAFKA_RESP_ERR__TIMED_OUT;
    return passing ? OUTCOME_OK : check(member, code, detail);
}

static enum outcome poll_events(struct member *member, struct delivery *delivery) {
    while (delivery->kind == DELIVERED_NOTHING) {
        rd_kafka_event_destroy(member->last);
        rd_kafka_event_t *event = member->last = rd_kafka_queue_poll(member->events, 0);
        if (!event) break;
        rd_kafka_event_type_t type = rd_kafka_event_type(event);
        if (type == RD_KAFKA_EVENT_REBALANCE) TRY(on_rebalance(member, event, delivery));
        if (type == RD_KAFKA_EVENT_ERROR)
            TRY(on_complaint(member, rd_kafka_event_error(event),
                             rd_kafka_event_error_string(event)));
    }
    return OUTCOME_OK;
}

static enum outcome poll_group(struct member *member, struct delivery *delivery) {
    if (intake_between_batches(&member->intake)) TRY(poll_events(member, delivery));
    for (const rd_kafka_message_t *message;
         delivery->kind == DELIVERED_NOTHING && (message = intake_take(&member->intake));) {
        if (message->err && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
            TRY(on_complaint(member, message->err, rd_kafka_message_errstr(message)));
            continue;
        }
        if (message->rkt != member->last_handle)
            member->last_topic = topic_named(member, rd_kafka_topic_name(message->rkt));
        member->last_handle = message->rkt;
        kafka_deliver(message, member->last_topic, delivery);
    }
    return OUTCOME_OK;
}

static enum outcome poll_follower(struct member *member, struct delivery *delivery) {
    do {
        TRY(outcome_of(member,
                       follower_poll(&member->follower, 0, delivery, &member->client.error)));
        if (delivery->place.topic == &settings_topic && delivery->kind == DELIVERED_RECORD &&
            deployment_take_settings(member->deployment, delivery->value))
            return check(member, RD_KAFKA_RESP_ERR__STATE, "another instance has added a setting");
    } while (delivery->place.topic == &settings_topic);
    member->follower_busy = delivery->kind != DELIVERED_NOTHING;
    return OUTCOME_OK;
}

/* Changelogs come first, but the group is never starved of polls, or it would drop us. */
static enum outcome poll_both(struct client *client, struct delivery *delivery) {
    struct member *member = member_of(client);
    bool others_turn = ++member->polls % RECORDS_PER_FOLLOWER_TURN == 0;
    bool follower_first = member->follower_busy != others_turn;
    TRY((follower_first ? poll_follower : poll_group)(member, delivery));
    if (delivery->kind != DELIVERED_NOTHING) return OUTCOME_OK;
    return (follower_first ? poll_group : poll_follower)(member, delivery);
}

static void wait_for_doorbell(struct client *client, int64_t duration_ms) {
    int doorbell = member_of(client)->doorbell[0];
    char rings[256];
    purge_if_due(&member_of(client)->purge);
    if (poll(&(struct pollfd){doorbell, POLLIN, 0}, 1, (int)duration_ms) > 0)
        while (read(doorbell, rings, sizeof rings) == sizeof rings) {
        }
}

/* Resuming leaves a broker's thread asleep for up to a second. Any question to it wakes it. */
static void wake_fetchers(struct member *member, rd_kafka_topic_partition_list_t *partitions) {
    for (int i = 0; i < partitions->cnt; i++)
        partitions->elems[i].offset = RD_KAFKA_OFFSET_SPEC_LATEST;
    rd_kafka_queue_t *unread = rd_kafka_queue_new(member->consumer);
    rd_kafka_ListOffsets(member->consumer, partitions, NULL, unread);
    rd_kafka_queue_destroy(unread);
}

static enum outcome resume(struct client *client, const struct place *assigned, size_t count) {
    struct member *member = member_of(client);
    rd_kafka_topic_partition_list_t *list = kafka_partition_list(member->kafka, assigned, count);
    enum outcome outcome =
        check_list(member, rd_kafka_resume_partitions(member->consumer, list), list);
    wake_fetchers(member, list);
    rd_kafka_topic_partition_list_destroy(list);
    return outcome;
}

static enum outcome release(struct client *client) {
    struct member *member = member_of(client);
    rd_kafka_topic_partition_list_t *list = changed_with_slots(member);
    rd_kafka_error_t *failure = rd_kafka_incremental_unassign(member->consumer, list);
    rd_kafka_topic_partition_list_destroy(list);
    member->last_handle = NULL;
    member->rebalancing = false;
    return check_object(member, failure);
}

static int64_t lag(struct client *client, struct place place) {
    struct member *member = member_of(client);
    int64_t first, end = 0;
    rd_kafka_get_watermark_offsets(member->consumer,
                                   kafka_name(member->kafka, place.topic->name).text,
                                   (int32_t)place.partition, &first, &end);
    return end > place.offset ? end - place.offset : 0;
}

static const char *topic_id(struct client *client, const struct topic *topic) {
    return deployment_topic_id(member_of(client)->deployment, topic);
}

static enum outcome find_ends(struct client *client, struct place *places, size_t count) {
    struct member *member = member_of(client);
    return outcome_of(member,
                      admin_find_edges(member->kafka, EDGE_END, places, count, &client->error));
}

static enum outcome follow(struct client *client, struct place from) {
    struct member *member = member_of(client);
    if (from.offset == 0) from.offset = RD_KAFKA_OFFSET_BEGINNING;
    return outcome_of(member, follower_add(&member->follower, from, &client->error));
}

static void unfollow(struct client *client, struct place place) {
    follower_remove(&member_of(client)->follower, place);
}

static enum outcome begin(struct client *client) {
    struct member *member = member_of(client);
    return outcome_of(member, producer_begin(&member->producer, &client->error));
}

static enum outcome produce(struct client *client, const struct outgoing *record,
                            int64_t *next_offset) {
    struct member *member = member_of(client);
    return outcome_of(member,
                      producer_send(&member->producer, record, next_offset, &client->error));
}

static enum outcome commit(struct client *client, const struct place *offsets, size_t count) {
    struct member *member = member_of(client);
    rd_kafka_topic_partition_list_t *list = offsets_to_commit(member->deployment, offsets, count);
    bool ok =
        producer_commit(&member->producer, member->consumer, member->id, list, &client->error);
    rd_kafka_topic_partition_list_destroy(list);
    if (ok) purge_note_commit(&member->purge, offsets, count);
    return outcome_of(member, ok);
}

static const struct client_calls calls = {
    now_ms,    poll_both, wait_for_doorbell, take,  resume,  release, lag, topic_id,
    find_ends, follow,    unfollow,          begin, produce, commit,
};

static void report_as_events(rd_kafka_conf_t *conf) {
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
}

static bool join_group(struct member *member, const char *instance, struct error *error) {
    struct kafka *kafka = member->kafka;
    const struct kafka_property properties[] = {
        {"group.id", options_text(kafka->options, "prefix"), true},
        {"group.instance.id", instance, true},
        {"group.protocol", "classic", true},
        {"partition.assignment.strategy", "cooperative-sticky", true},
        {"enable.auto.commit", "false", true},
        {"enable.partition.eof", "true", true},
        {"isolation.level", "read_committed", true},
        {"auto.offset.reset", "error", true},
        {"session.timeout.ms", "20000", false},
        {"heartbeat.interval.ms", "500", false},
        /* Unpacked, small records take twenty times their size, and should stay in the processor's
         * cache until they are read. A fetch always brings one whole batch, however large. */
        {"max.partition.fetch.bytes", "65536", false},
        {"queued.min.messages", "15000", false},
        {"queued.max.messages.kbytes", "4096", false},
        {"fetch.queue.backoff.ms", "2", false},
        {0},
    };
    member->consumer =
        kafka_open_handle(kafka, RD_KAFKA_CONSUMER, properties, report_as_events, error);
    if (!member->consumer) return false;
    rd_kafka_poll_set_consumer(member->consumer);
    member->events = rd_kafka_queue_get_consumer(member->consumer);
    member->intake.queue = rd_kafka_queue_new(member->consumer);
    rd_kafka_queue_io_event_enable(member->events, member->doorbell[1], "!", 1);
    rd_kafka_queue_io_event_enable(member->intake.queue, member->doorbell[1], "!", 1);

    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    rd_kafka_topic_partition_list_add(list, kafka_name(kafka, slots_topic.name).text,
                                      RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t code = rd_kafka_subscribe(member->consumer, list);
    rd_kafka_topic_partition_list_destroy(list);
    return !code || kafka_fail(kafka, code, NULL, error);
}

struct client *member_open(struct deployment *deployment, const char *instance,
                           struct error *error) {
    struct kafka *kafka = deployment->kafka;
    struct member *member = NEW(struct member);
    *member = (struct member){.client.calls = &calls,
                              .deployment = deployment,
                              .kafka = kafka,
                              .follower = follower_open(kafka),
                              .purge = purge_open(kafka)};
    int piped = pipe2(member->doorbell, O_NONBLOCK | O_CLOEXEC);
    INVARIANT(piped == 0);
    rd_kafka_queue_io_event_enable(member->follower.queue, member->doorbell[1], "!", 1);
    if (join_group(member, instance, error) &&
        producer_open(&member->producer, kafka, kafka_name(kafka, instance).text, error) &&
        follower_add(&member->follower, deployment->settings_read, error)) {
        kafka->asker = member->producer.handle;
        return &member->client;
    }
    member_close(&member->client, false);
    return NULL;
}

static void close_consumer(struct member *member, bool leave) {
    rd_kafka_mem_free(member->consumer, member->id);
    rd_kafka_queue_io_event_enable(member->events, -1, NULL, 0);
    rd_kafka_queue_io_event_enable(member->intake.queue, -1, NULL, 0);
    intake_close(&member->intake);
    if (!member->rebalancing) rd_kafka_event_destroy(member->last);
    farewell_say((struct farewell){member->consumer, member->events,
                                   member->rebalancing ? member->last : NULL, leave});
}

void member_close(struct client *client, bool leave) {
    struct member *member = member_of(client);
    member->kafka->asker = member->kafka->reader;
    if (leave) producer_abandon(&member->producer);
    producer_close(&member->producer);
    rd_kafka_queue_io_event_enable(member->follower.queue, -1, NULL, 0);
    follower_close(&member->follower);
    purge_close(&member->purge, leave);
    if (member->consumer) close_consumer(member, leave);
    close(member->doorbell[0]);
    close(member->doorbell[1]);
    VEC_FREE(&member->changed.all);
    free(member);
}
