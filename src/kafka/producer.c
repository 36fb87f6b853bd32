#include "kafka/producer.h"

#include <stdio.h>

#include "kafka/patience.h"

struct produced_topic {
    const struct topic *topic;
    rd_kafka_topic_t *handle;
};

static bool was_purged(rd_kafka_resp_err_t code) {
    return code == RD_KAFKA_RESP_ERR__PURGE_QUEUE || code == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT;
}

/* A broker takes any batch as a producer's first (KAFKA-15591). So if it turns the first away, as
 * it does while a partition is new, the second can get in. librdkafka then drops the first, and
 * reports it as delivered, with no offset. */
static rd_kafka_resp_err_t fate_of(const rd_kafka_message_t *message) {
    return !message->err && message->offset < 0 ? RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER
                                                : message->err;
}

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *argument) {
    (void)handle, (void)argument;
    int64_t *next_offset = message->_private;
    rd_kafka_resp_err_t fate = fate_of(message);
    if (!fate) {
        if (next_offset && message->offset >= *next_offset) *next_offset = message->offset + 1;
        return;
    }
    struct producer *producer = rd_kafka_topic_opaque(message->rkt);
    /* One refusal has all other records purged, and those may be reported first. */
    if (producer->refusal && !was_purged(producer->refusal)) return;
    producer->refusal = fate;
    snprintf(producer->refused_topic.text, sizeof producer->refused_topic.text, "%s",
             rd_kafka_topic_name(message->rkt));
}

static void report_deliveries(rd_kafka_conf_t *conf) {
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
}

static bool none_refused(struct producer *producer, struct error *error) {
    if (!producer->refusal) return true;
    kafka_fail(producer->kafka, producer->refusal, NULL, error);
    return FAIL_WITHIN(error, "cannot write to %s", producer->refused_topic.text);
}

/* Takes the failure, if there is one. A refused record is the better explanation of it. */
static bool succeeded(struct producer *producer, rd_kafka_error_t *failure, const char *step,
                      struct error *error) {
    if (!failure) return true;
    if (none_refused(producer, error))
        kafka_fail(producer->kafka, rd_kafka_error_code(failure), rd_kafka_error_string(failure),
                   error);
    rd_kafka_error_destroy(failure);
    return FAIL_WITHIN(error, "cannot %s", step);
}

/* If a crash has left a transaction open, the first try only has that aborted, and librdkafka would
 * wait half a second before the next. A new client need not. */
enum { FIRST_TRY_MS = 30 };

static rd_kafka_error_t *start_transactions(struct producer *producer, int timeout_ms) {
    /* Any question will connect it. With no connection, it would wait that long too. */
    int64_t first, end;
    rd_kafka_query_watermark_offsets(producer->handle,
                                     kafka_name(producer->kafka, status_topic.name).text, 0, &first,
                                     &end, HASTE_MS);
    return rd_kafka_init_transactions(producer->handle, timeout_ms);
}

/* librdkafka asks for its id when metadata arrives over a lasting connection, or else after half a
 * second. The first answer comes over the bootstrap connection, which it then closes. */
static void hasten_producer_id(rd_kafka_t *handle) {
    kafka_renew_metadata(handle);
    kafka_renew_metadata(handle);
}

bool producer_open(struct producer *producer, struct kafka *kafka, const char *transactional_id,
                   struct error *error) {
    char timeout_ms[16];
    snprintf(timeout_ms, sizeof timeout_ms, "%d", 3 * kafka->timeout_ms);
    const struct kafka_property plain[] = {
        {"enable.idempotence", "true", true},
        /* No batch may overtake another: see fate_of(). A transaction is done again instead. */
        {"max.in.flight.requests.per.connection", "1", false},
        {"queue.buffering.max.kbytes", "65536", false},
        {"message.timeout.ms", timeout_ms, false},
        {0},
    };
    const struct kafka_property transactional[] = {
        {"transactional.id", transactional_id, true},
        /* Readers of our topics wait this long if we die within a transaction, and stay down. */
        {"transaction.timeout.ms", "20000", false},
        /* The records are ours to keep, and a commit flushes them. */
        {"queue.buffering.max.messages", "2147483647", false},
        {"queue.buffering.max.kbytes", "2147483647", false},
        {"linger.ms", "5", false},
        {"delivery.report.only.error", "false", true},
        {0},
    };
    *producer = (struct producer){kafka, .copies = !transactional_id};
    for (bool hasty = true;; hasty = false) {
        producer->handle =
            kafka_open_handle(kafka, RD_KAFKA_PRODUCER, transactional_id ? transactional : plain,
                              report_deliveries, error);
        if (!producer->handle) return false;
        if (!transactional_id) {
            hasten_producer_id(producer->handle);
            return true;
        }
        rd_kafka_error_t *failure =
            start_transactions(producer, hasty ? FIRST_TRY_MS : kafka->timeout_ms);
        if (!failure || !hasty) return succeeded(producer, failure, "start transactions", error);
        rd_kafka_error_destroy(failure);
        producer_close(producer);
    }
}

void producer_close(struct producer *producer) {
    if (producer->handle)
        rd_kafka_purge(producer->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    VEC_EACH (topic, &producer->topics) rd_kafka_topic_destroy(topic->handle);
    VEC_FREE(&producer->topics);
    if (producer->handle) rd_kafka_destroy(producer->handle);
    producer->handle = NULL;
}

static rd_kafka_topic_t *handle_of(struct producer *producer, const struct topic *topic) {
    VEC_EACH (known, &producer->topics)
        if (known->topic == topic) return known->handle;
    rd_kafka_topic_conf_t *conf = rd_kafka_default_topic_conf_dup(producer->handle);
    rd_kafka_topic_conf_set_opaque(conf, producer);
    if (topic->dense) rd_kafka_topic_conf_set(conf, "compression.codec", "none", NULL, 0);
    rd_kafka_topic_t *handle =
        rd_kafka_topic_new(producer->handle, kafka_name(producer->kafka, topic->name).text, conf);
    if (handle) VEC_PUSH(&producer->topics, (struct produced_topic){topic, handle});
    return handle;
}

static rd_kafka_resp_err_t enqueue(struct producer *producer, const struct outgoing *record,
                                   int64_t *next_offset) {
    rd_kafka_topic_t *handle = handle_of(producer, record->topic);
    if (!handle) return rd_kafka_last_error();
    bool by_key = record->topic->kind == TOPIC_INPUT || topic_is_output(record->topic);
    return rd_kafka_producev(
        producer->handle, RD_KAFKA_V_RKT(handle),
        RD_KAFKA_V_PARTITION(by_key ? RD_KAFKA_PARTITION_UA : (int32_t)record->partition),
        RD_KAFKA_V_MSGFLAGS(producer->copies ? RD_KAFKA_MSG_F_COPY : 0),
        RD_KAFKA_V_KEY(record->key.data, record->key.size),
        RD_KAFKA_V_VALUE((void *)record->value.data, record->value.size),
        RD_KAFKA_V_TIMESTAMP(producer->time_ms), RD_KAFKA_V_OPAQUE(next_offset), RD_KAFKA_V_END);
}

bool producer_send(struct producer *producer, const struct outgoing *record, int64_t *next_offset,
                   struct error *error) {
    for (rd_kafka_resp_err_t code; (code = enqueue(producer, record, next_offset));) {
        /* An earlier record that spoilt the transaction is the better explanation. */
        if (code == RD_KAFKA_RESP_ERR__STATE) rd_kafka_flush(producer->handle, HASTE_MS);
        if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL && !producer->refusal) {
            producer->refusal = code;
            producer->refused_topic = kafka_name(producer->kafka, record->topic->name);
        }
        if (!none_refused(producer, error)) return false;
        rd_kafka_poll(producer->handle, 10);
    }
    /* With no commit to come, a slow stream would learn of a lost record only at its end. */
    if (producer->copies) rd_kafka_poll(producer->handle, 0);
    return none_refused(producer, error);
}

bool producer_flush(struct producer *producer, struct error *error) {
    rd_kafka_flush(producer->handle, -1); /* each record's own timeout ends it */
    return none_refused(producer, error);
}

bool producer_begin(struct producer *producer, struct error *error) {
    return producer->is_midway = succeeded(producer, rd_kafka_begin_transaction(producer->handle),
                                           "begin a transaction", error);
}

void producer_abandon(struct producer *producer) {
    if (producer->is_midway)
        rd_kafka_error_destroy(rd_kafka_abort_transaction(producer->handle, HASTE_MS));
    producer->is_midway = false;
}

struct offsets_call {
    struct producer producer;
    rd_kafka_topic_partition_list_t *offsets;
    rd_kafka_consumer_group_metadata_t *membership;
    int timeout_ms;
    rd_kafka_error_t *failure;
};

static void call_with_offsets(void *argument) {
    struct offsets_call *call = argument;
    call->failure = rd_kafka_send_offsets_to_transaction(call->producer.handle, call->offsets,
                                                         call->membership, call->timeout_ms);
    rd_kafka_topic_partition_list_destroy(call->offsets);
    rd_kafka_consumer_group_metadata_destroy(call->membership);
}

static void close_late(void *argument) {
    struct offsets_call *call = argument;
    rd_kafka_error_destroy(call->failure);
    producer_close(&call->producer);
    free(call);
}

/* Takes `membership`. If the call hangs, it keeps the producer, which the next session's fences. */
static rd_kafka_error_t *send_offsets(struct producer *producer,
                                      const rd_kafka_topic_partition_list_t *offsets,
                                      rd_kafka_consumer_group_metadata_t *membership) {
    int timeout_ms = producer->kafka->timeout_ms;
    struct offsets_call *call = NEW(struct offsets_call);
    *call = (struct offsets_call){*producer, rd_kafka_topic_partition_list_copy(offsets),
                                  membership, .timeout_ms = timeout_ms};
    if (!call_with_patience(call_with_offsets, close_late, call, timeout_ms + 1000)) {
        *producer = (struct producer){.kafka = producer->kafka};
        return rd_kafka_error_new(RD_KAFKA_RESP_ERR__TIMED_OUT, "the coordinator does not answer");
    }
    rd_kafka_error_t *failure = call->failure;
    free(call);
    return failure;
}

bool producer_commit(struct producer *producer, rd_kafka_t *consumer, const char *member_id,
                     const rd_kafka_topic_partition_list_t *offsets, struct error *error) {
    int timeout_ms = producer->kafka->timeout_ms;
    /* librdkafka would skip the group's check of an empty list. */
    INVARIANT(offsets->cnt > 0);
    /* The records go first. Once the offsets are accepted, the partitions' next owner waits for
     * this transaction to end, and finds every one of them below the changelog's end. */
    if (rd_kafka_flush(producer->handle, timeout_ms))
        return kafka_fail(producer->kafka, RD_KAFKA_RESP_ERR__TIMED_OUT,
                          "Kafka did not take a commit's records in time", error);
    if (!none_refused(producer, error)) return false;
    rd_kafka_consumer_group_metadata_t *membership = rd_kafka_consumer_group_metadata(consumer);
    /* librdkafka can lose its place in the group and join again without saying that it lost its
     * partitions. The group would accept the new member's commit of the old member's work. */
    if (!membership ||
        strcmp(rd_kafka_consumer_group_metadata_member_id(membership), member_id) != 0) {
        if (membership) rd_kafka_consumer_group_metadata_destroy(membership);
        return kafka_fail(producer->kafka, RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST,
                          "the group has dropped this instance", error);
    }
    producer->is_midway = false;
    rd_kafka_error_t *failure = send_offsets(producer, offsets, membership);
    bool outdated = rd_kafka_error_code(failure) == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
    if (!succeeded(producer, failure, "commit the offsets", error)) {
        if (outdated &&
            succeeded(producer, rd_kafka_abort_transaction(producer->handle, timeout_ms),
                      "abort a transaction", error))
            producer->kafka->failure = OUTCOME_AGAIN;
        return false;
    }
    return succeeded(producer, rd_kafka_commit_transaction(producer->handle, timeout_ms),
                     "commit a transaction", error);
}
