/* Writes records, each once and in order, in transactions or without. */
#pragma once

#include "kafka/connection.h"

struct producer {
    struct kafka *kafka;
    rd_kafka_t *handle;
    VEC(struct produced_topic) topics;
    /* Records are copied, so that the caller need not keep them. */
    bool copies;
    bool is_midway; /* a transaction is open, and has sent no offsets */
    /* The timestamp of the next records; 0 is the time of sending. */
    int64_t time_ms;
    /* The first record that Kafka refused. */
    rd_kafka_resp_err_t refusal;
    struct topic_name refused_topic;
};

/* With a `transactional_id`, it fences that id's last producer and ends its open transaction, and
 * does not copy records. Close it whether or not it opens. */
MUST_USE bool producer_open(struct producer *producer, struct kafka *kafka,
                            const char *transactional_id, struct error *error);
/* Drops what is not yet delivered. */
void producer_close(struct producer *producer);

/* Inputs and outputs are partitioned by key. Delivery moves *next_offset, if given, past it. */
MUST_USE bool producer_send(struct producer *producer, const struct outgoing *record,
                            int64_t *next_offset, struct error *error);
/* Waits until all records are delivered. */
MUST_USE bool producer_flush(struct producer *producer, struct error *error);

MUST_USE bool producer_begin(struct producer *producer, struct error *error);
/* Tries briefly to abort a transaction that is midway, so that readers need not wait it out. */
void producer_abandon(struct producer *producer);
/* Commits with the consumer's offsets, if the group still has it as that member. After a failure
 * other than OUTCOME_AGAIN, the outcome is unknown, and the producer must be closed. */
MUST_USE bool producer_commit(struct producer *producer, rd_kafka_t *consumer,
                              const char *member_id, const rd_kafka_topic_partition_list_t *offsets,
                              struct error *error);
