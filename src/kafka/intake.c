#include "kafka/intake.h"

#include "base/check.h"
#include "base/memory.h"

enum { PREFETCH_RECORDS = 16 };

void intake_add(struct intake *intake, rd_kafka_t *consumer,
                const rd_kafka_topic_partition_t *partition) {
    rd_kafka_queue_t *own =
        rd_kafka_queue_get_partition(consumer, partition->topic, partition->partition);
    INVARIANT(own);
    rd_kafka_queue_forward(own, intake->queue);
    rd_kafka_queue_destroy(own);
}

bool intake_between_batches(const struct intake *intake) {
    return intake->taken == intake->count;
}

static void drop_batch(struct intake *intake) {
    for (size_t i = 0; i < intake->count; i++) rd_kafka_message_destroy(intake->batch[i]);
    intake->count = intake->taken = 0;
}

const rd_kafka_message_t *intake_take(struct intake *intake) {
    if (intake_between_batches(intake)) {
        drop_batch(intake);
        ssize_t count =
            rd_kafka_consume_batch_queue(intake->queue, 0, intake->batch, COUNT_OF(intake->batch));
        if (count <= 0) return NULL;
        intake->count = (size_t)count;
    }
    /* Another thread has written these, most often on another core. */
    if (intake->taken + PREFETCH_RECORDS < intake->count) {
        const rd_kafka_message_t *later = intake->batch[intake->taken + PREFETCH_RECORDS];
        __builtin_prefetch(later->key);
        __builtin_prefetch(later->payload);
        __builtin_prefetch((const char *)later->payload + CACHE_LINE_BYTES);
    }
    return intake->batch[intake->taken++];
}

void intake_close(struct intake *intake) {
    drop_batch(intake);
    rd_kafka_queue_destroy(intake->queue);
}
