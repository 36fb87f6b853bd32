#include "kafka/purge.h"

#include "system/clock.h"

/* An instance that was frozen for longer may have outlasted the topics that it read. */
enum { PURGE_EVERY_S = 10, TRUSTED_S = 15 };

struct purge purge_open(struct kafka *kafka) {
    return (struct purge){kafka, .answers = rd_kafka_queue_new(kafka->reader)};
}

/* Returns whether there was anything to purge. */
static bool order_purge(struct purge *purge) {
    if (purge->read.all.count == 0 || clock_steady_s() > purge->committed_s + TRUSTED_S)
        return false;
    for (rd_kafka_event_t *answer; (answer = rd_kafka_queue_poll(purge->answers, 0));)
        rd_kafka_event_destroy(answer);
    rd_kafka_topic_partition_list_t *list =
        kafka_partition_list(purge->kafka, purge->read.all.items, purge->read.all.count);
    rd_kafka_DeleteRecords_t *order = rd_kafka_DeleteRecords_new(list);
    rd_kafka_DeleteRecords(purge->kafka->reader, &order, 1, NULL, purge->answers);
    rd_kafka_DeleteRecords_destroy(order);
    rd_kafka_topic_partition_list_destroy(list);
    purge->read.all.count = 0;
    return true;
}

void purge_close(struct purge *purge, bool finish) {
    if (finish && order_purge(purge))
        rd_kafka_event_destroy(rd_kafka_queue_poll(purge->answers, HASTE_MS));
    rd_kafka_queue_destroy(purge->answers);
    VEC_FREE(&purge->read.all);
}

void purge_note_commit(struct purge *purge, const struct place *committed, size_t count) {
    purge->committed_s = clock_steady_s();
    purge->read.all.count = 0;
    for (size_t i = 0; i < count; i++)
        if (committed[i].topic->kind == TOPIC_ROUTED && committed[i].offset > 0)
            VEC_PUSH(&purge->read.all, committed[i]);
    purge_if_due(purge);
}

void purge_if_due(struct purge *purge) {
    if (clock_steady_s() >= purge->due_s && order_purge(purge))
        purge->due_s = clock_steady_s() + PURGE_EVERY_S;
}
