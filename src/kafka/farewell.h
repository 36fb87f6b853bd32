/* Closing a group consumer. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

/* It takes all three. */
struct farewell {
    rd_kafka_t *consumer;
    rd_kafka_queue_t *queue;
    rd_kafka_event_t *unanswered; /* a rebalance, or NULL */
    /* Otherwise the group keeps our partitions for us until its timeout. */
    bool leave;
};

/* Returns within a few seconds, whatever the brokers do. */
void farewell_say(struct farewell farewell);
