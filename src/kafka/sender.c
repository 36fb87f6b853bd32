#include "kafka/sender.h"

#include "events/topics.h"
#include "url/url.h"

bool sender_open(struct sender *sender, struct deployment *deployment, struct error *error) {
    *sender = (struct sender){.deployment = deployment};
    return producer_open(&sender->producer, deployment->kafka, NULL, error);
}

void sender_close(struct sender *sender) {
    producer_close(&sender->producer);
    buffer_free(&sender->key);
    buffer_free(&sender->value);
}

bool sender_send(struct sender *sender, const struct outgoing *record, struct error *error) {
    return deployment_need_topic(sender->deployment, record->topic, error) &&
           producer_send(&sender->producer, record, NULL, error);
}

/* Events that may tie in time share a key, and so a partition, which keeps their order. */
static void add_key(struct buffer *key, const ProtobufCMessage *event) {
    if (event->descriptor == crawl_topic.message) {
        const Kith__CrawlEvent *crawl = (const Kith__CrawlEvent *)event;
        url_add_order_key(key, bytes_of(*crawl->url ? crawl->url : crawl->source));
    } else if (event->descriptor == ratings_topic.message) {
        buffer_add(key, bytes_of(((const Kith__RatingEvent *)event)->user));
    } else if (event->descriptor == requests_topic.message) {
        buffer_add(key, bytes_of(((const Kith__Request *)event)->user));
    }
}

bool sender_send_event(struct sender *sender, const ProtobufCMessage *event, struct error *error) {
    sender->key.size = sender->value.size = 0;
    add_key(&sender->key, event);
    message_pack(&sender->value, event);
    struct outgoing record = {
        .topic = topology_input_for(sender->deployment->topology, event->descriptor),
        .key = buffer_bytes(&sender->key),
        .value = buffer_bytes(&sender->value)};
    return sender_send(sender, &record, error);
}
