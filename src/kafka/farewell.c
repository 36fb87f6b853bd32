#include "kafka/farewell.h"

#include "base/memory.h"
#include "kafka/patience.h"
#include "system/clock.h"

enum { STEP_MS = 2000 };

/* librdkafka cannot close while it waits for the answer to a rebalance. */
static void go_along_with(rd_kafka_t *consumer, rd_kafka_event_t *event) {
    if (rd_kafka_event_type(event) != RD_KAFKA_EVENT_REBALANCE) return;
    bool assigned = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    rd_kafka_error_destroy((assigned ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(
        consumer, rd_kafka_event_topic_partition_list(event)));
}

static void go_along_until(rd_kafka_t *consumer, rd_kafka_queue_t *queue,
                           int (*done)(rd_kafka_t *)) {
    for (double deadline_s = clock_steady_s() + STEP_MS / 1e3;
         !done(consumer) && clock_steady_s() < deadline_s;) {
        rd_kafka_event_t *event = rd_kafka_queue_poll(queue, 5);
        if (!rd_kafka_consumer_closed(consumer)) go_along_with(consumer, event);
        rd_kafka_event_destroy(event);
    }
}

static int has_left(rd_kafka_t *consumer) {
    char *id = rd_kafka_memberid(consumer);
    bool left = !id || !*id;
    rd_kafka_mem_free(consumer, id);
    return left;
}

static void close_consumer(void *argument) {
    const struct farewell *farewell = argument;
    rd_kafka_t *consumer = farewell->consumer;
    go_along_with(consumer, farewell->unanswered);
    rd_kafka_event_destroy(farewell->unanswered);
    /* A member with an instance id does not leave by closing, only by unsubscribing. */
    if (farewell->leave && !rd_kafka_unsubscribe(consumer))
        go_along_until(consumer, farewell->queue, has_left);
    rd_kafka_queue_t *closing = rd_kafka_queue_new(consumer);
    rd_kafka_error_t *failure = rd_kafka_consumer_close_queue(consumer, closing);
    if (!failure) go_along_until(consumer, closing, rd_kafka_consumer_closed);
    rd_kafka_error_destroy(failure);
    rd_kafka_queue_destroy(closing);
    rd_kafka_queue_destroy(farewell->queue);
    rd_kafka_destroy_flags(consumer, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void farewell_say(struct farewell farewell) {
    struct farewell *kept = NEW(struct farewell);
    *kept = farewell;
    if (call_with_patience(close_consumer, free, kept, 3 * STEP_MS)) free(kept);
}
