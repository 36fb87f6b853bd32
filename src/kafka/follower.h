/* Reads committed records from chosen offsets of any partitions, outside the group. */
#pragma once

#include "kafka/admin.h"

struct follower {
    struct kafka *kafka;
    rd_kafka_queue_t *queue;
    VEC(struct followed) partitions;
    rd_kafka_message_t *last;
};

struct follower follower_open(struct kafka *kafka);
void follower_close(struct follower *follower);

/* The offset may be RD_KAFKA_OFFSET_BEGINNING. */
MUST_USE bool follower_add(struct follower *follower, struct place from, struct error *error);
void follower_remove(struct follower *follower, struct place place);
/* A record, a position or nothing, which lasts until the next call. */
MUST_USE bool follower_poll(struct follower *follower, int wait_ms, struct delivery *delivery,
                            struct error *error);

/* Fills in a delivery from a message that is a record or a partition's end. */
void kafka_deliver(const rd_kafka_message_t *message, const struct topic *topic,
                   struct delivery *delivery);

/* Visits each record that the partitions hold from `places` up to their present ends, waiting for
 * open transactions there, and moves `places` on. The visitor returns whether to go on. */
MUST_USE bool kafka_read_to_end(struct kafka *kafka, struct place *places, size_t count,
                                bool (*visit)(void *argument, const struct delivery *record),
                                void *argument, struct error *error);

struct places {
    VEC(struct place) all;
};

/* Adds each partition of the topic, at RD_KAFKA_OFFSET_BEGINNING. */
void places_add(struct places *places, const struct remote_topic *remote);
