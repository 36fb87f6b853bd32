/* Writes events to a deployment's input topics, and creates a topic that is missing. They are
 * durable once producer_flush() has succeeded. */
#pragma once

#include "kafka/deployment.h"
#include "kafka/producer.h"

struct sender {
    struct deployment *deployment;
    struct producer producer;
    struct buffer key, value;
};

/* Close it whether or not it opens. */
MUST_USE bool sender_open(struct sender *sender, struct deployment *deployment,
                          struct error *error);
void sender_close(struct sender *sender);

/* Keeps the order of each page's and each user's events. */
MUST_USE bool sender_send_event(struct sender *sender, const ProtobufCMessage *event,
                                struct error *error);
MUST_USE bool sender_send(struct sender *sender, const struct outgoing *record,
                          struct error *error);
