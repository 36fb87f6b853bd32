/* The records of a group's partitions, taken from librdkafka many at a time. One by one, its locks
 * and clock readings cost as much as decoding them. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

struct intake {
    rd_kafka_queue_t *queue;
    rd_kafka_message_t *batch[256];
    size_t count, taken;
};

/* Has a partition's records and errors come here. Call it before assigning the partition. */
void intake_add(struct intake *intake, rd_kafka_t *consumer,
                const rd_kafka_topic_partition_t *partition);
/* Only then may partitions be given up or paused: a batch is not checked again. */
bool intake_between_batches(const struct intake *intake);
/* Does not wait. The message lasts until the next call. */
const rd_kafka_message_t *intake_take(struct intake *intake);
void intake_close(struct intake *intake);
