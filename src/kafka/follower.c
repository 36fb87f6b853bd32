#include "kafka/follower.h"

#include "system/clock.h"

struct followed {
    struct place place;
    rd_kafka_topic_t *handle;
};

struct follower follower_open(struct kafka *kafka) {
    return (struct follower){kafka, .queue = rd_kafka_queue_new(kafka->reader)};
}

static void drop_last(struct follower *follower) {
    if (follower->last) rd_kafka_message_destroy(follower->last);
    follower->last = NULL;
}

void follower_close(struct follower *follower) {
    drop_last(follower);
    while (follower->partitions.count) follower_remove(follower, follower->partitions.items->place);
    VEC_FREE(&follower->partitions);
    if (follower->queue) rd_kafka_queue_destroy(follower->queue);
}

bool follower_add(struct follower *follower, struct place from, struct error *error) {
    struct topic_name name = kafka_name(follower->kafka, from.topic->name);
    rd_kafka_topic_t *handle = rd_kafka_topic_new(follower->kafka->reader, name.text, NULL);
    if (handle && rd_kafka_consume_start_queue(handle, (int32_t)from.partition, from.offset,
                                               follower->queue) == 0) {
        VEC_PUSH(&follower->partitions, (struct followed){from, handle});
        return true;
    }
    kafka_fail(follower->kafka, rd_kafka_last_error(), NULL, error);
    if (handle) rd_kafka_topic_destroy(handle);
    return FAIL_WITHIN(error, "cannot read %s", name.text);
}

void follower_remove(struct follower *follower, struct place place) {
    VEC_EACH (followed, &follower->partitions) {
        if (followed->place.topic != place.topic || followed->place.partition != place.partition)
            continue;
        rd_kafka_consume_stop(followed->handle, (int32_t)place.partition);
        rd_kafka_topic_destroy(followed->handle);
        *followed = follower->partitions.items[--follower->partitions.count];
        return;
    }
}

void kafka_deliver(const rd_kafka_message_t *message, const struct topic *topic,
                   struct delivery *delivery) {
    delivery->place = (struct place){topic, (uint32_t)message->partition, message->offset};
    delivery->kind = message->err ? DELIVERED_POSITION : DELIVERED_RECORD;
    if (message->err) return;
    delivery->key = bytes_at(message->key, message->key_len);
    delivery->value = bytes_at(message->payload, message->len);
    delivery->time_ms = rd_kafka_message_timestamp(message, NULL);
}

bool follower_poll(struct follower *follower, int wait_ms, struct delivery *delivery,
                   struct error *error) {
    drop_last(follower);
    *delivery = (struct delivery){0};
    const rd_kafka_message_t *message = follower->last =
        rd_kafka_consume_queue(follower->queue, wait_ms);
    if (!message) {
        rd_kafka_poll(follower->kafka->reader, 0);
        return true;
    }
    const struct topic *topic = NULL;
    VEC_EACH (followed, &follower->partitions) {
        if (followed->handle != message->rkt) continue;
        topic = followed->place.topic;
        break;
    }
    if (!topic) return true;
    if (message->err && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        kafka_fail(follower->kafka, message->err, rd_kafka_message_errstr(message), error);
        return FAIL_WITHIN(error, "cannot read %s", rd_kafka_topic_name(message->rkt));
    }
    kafka_deliver(message, topic, delivery);
    return true;
}

void places_add(struct places *places, const struct remote_topic *remote) {
    for (uint32_t partition = 0; partition < remote->partitions; partition++)
        VEC_PUSH(&places->all, (struct place){remote->topic, partition, RD_KAFKA_OFFSET_BEGINNING});
}

struct reading {
    struct follower follower;
    struct place *places, *ends;
    bool (*visit)(void *argument, const struct delivery *record);
    void *argument;
};

static bool read_until_ends(struct reading *reading, struct error *error) {
    struct follower *follower = &reading->follower;
    /* An abandoned transaction holds readers back until it times out, a minute at the usual. */
    double patience_s = 60 + follower->kafka->timeout_ms / 1e3, heard_s = clock_steady_s();
    while (follower->partitions.count) {
        struct delivery delivery;
        if (!follower_poll(follower, 100, &delivery, error)) return false;
        if (delivery.kind == DELIVERED_NOTHING) {
            if (clock_steady_s() - heard_s < patience_s) continue;
            return kafka_fail(follower->kafka, RD_KAFKA_RESP_ERR__TIMED_OUT,
                              "a broker is down, or a transaction has been left open", error);
        }
        heard_s = clock_steady_s();
        size_t i = 0;
        while (reading->places[i].topic != delivery.place.topic ||
               reading->places[i].partition != delivery.place.partition)
            i++;
        reading->places[i].offset = delivery_next_offset(&delivery);
        if (delivery.kind == DELIVERED_RECORD && !reading->visit(reading->argument, &delivery))
            break;
        if (reading->places[i].offset >= reading->ends[i].offset)
            follower_remove(follower, delivery.place);
    }
    return true;
}

bool kafka_read_to_end(struct kafka *kafka, struct place *places, size_t count,
                       bool (*visit)(void *argument, const struct delivery *record), void *argument,
                       struct error *error) {
    struct reading reading = {follower_open(kafka), places, NEW_ARRAY(struct place, count), visit,
                              argument};
    for (size_t i = 0; i < count; i++) reading.ends[i] = places[i];
    bool ok = admin_find_edges(kafka, EDGE_END, reading.ends, count, error);
    for (size_t i = 0; ok && i < count; i++)
        if (reading.ends[i].offset > 0 && reading.ends[i].offset > places[i].offset)
            ok = follower_add(&reading.follower, places[i], error);
    ok = ok && read_until_ends(&reading, error);
    follower_close(&reading.follower);
    free(reading.ends);
    return ok;
}
