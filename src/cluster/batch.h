/* The records that a session has gathered for its next commit. Zeroed, there are none. */
#pragma once

#include "cluster/client.h"

struct session;

struct batch {
    /* Input that is still to be routed, and routed records that came through Kafka. */
    struct arena input, bundles;
    size_t input_bytes, bundle_bytes;
    size_t routed_bytes; /* what the earlier input has become */
    size_t records;
    bool has_input;
};

/* Puts a record in its task's inbox, or notes a position. Returns whether it was news. */
bool batch_accept(struct session *session, const struct delivery *delivery);
/* Runs the input through its tasks, and lets go of it. */
void batch_route(struct session *session);
size_t batch_size(const struct batch *batch);
/* Input that is nearly all bad is the wrong topic or format. That fails, and is left unread. */
MUST_USE bool batch_judge(struct session *session);

/* Once all of it has been processed. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);
