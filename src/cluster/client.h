/* What a session needs of Kafka: a group to join, changelogs to follow, and transactions.
 * src/kafka supplies it with librdkafka, and the tests with a simulated cluster. */
#pragma once

#include "base/error.h"
#include "dataflow/task.h"

/* What the caller must do. */
enum outcome {
    OUTCOME_OK,
    /* Drop all that is not known to be committed, and begin a new session. */
    OUTCOME_RESTART,
    /* Only of commit(): the transaction is aborted, and may be sent again as it is. */
    OUTCOME_AGAIN,
    /* A person must act. */
    OUTCOME_FATAL,
};

#define TRY(step)                                                                                  \
    do {                                                                                           \
        enum outcome outcome_of_step = (step);                                                     \
        if (outcome_of_step != OUTCOME_OK) return outcome_of_step;                                 \
    } while (0)

/* For a step that returns false when it cannot be helped. */
#define TRY_OR_STOP(step) TRY((step) ? OUTCOME_OK : OUTCOME_FATAL)

struct place {
    const struct topic *topic;
    uint32_t partition;
    int64_t offset;
};

struct delivery {
    enum {
        DELIVERED_NOTHING,
        DELIVERED_RECORD,   /* a committed record, at place.offset */
        DELIVERED_POSITION, /* no record comes before place.offset; markers take offsets too */
        DELIVERED_ASSIGNED, /* end any transaction, then take() these */
        DELIVERED_REVOKED,  /* commit, then release() these */
    } kind;
    struct place place;
    struct bytes key, value;
    int64_t time_ms;
    const struct place *partitions;
    size_t partition_count;
};

static inline int64_t delivery_next_offset(const struct delivery *delivery) {
    return delivery->place.offset + (delivery->kind == DELIVERED_RECORD);
}

struct client {
    const struct client_calls *calls;
    struct error error; /* of the last outcome that was not OK */
};

struct client_calls {
    int64_t (*now_ms)(struct client *client);
    /* Does not wait. What it delivers lasts until the next call. */
    enum outcome (*poll)(struct client *client, struct delivery *delivery);
    /* Returns early when there may be something to poll. */
    void (*wait)(struct client *client, int64_t duration_ms);

    /* Makes the assigned partitions ours, paused, and sets their offsets to the committed ones.
     * That may wait for their last owner's transaction to time out. */
    enum outcome (*take)(struct client *client);
    enum outcome (*resume)(struct client *client, const struct place *assigned, size_t count);
    enum outcome (*release)(struct client *client);
    /* How many offsets the partition is known to hold beyond this place. */
    int64_t (*lag)(struct client *client, struct place place);
    const char *(*topic_id)(struct client *client, const struct topic *topic);

    /* Sets each offset to the high watermark, which open transactions do not hold back. */
    enum outcome (*find_ends)(struct client *client, struct place *places, size_t count);
    enum outcome (*follow)(struct client *client, struct place from);
    void (*unfollow)(struct client *client, struct place place);

    enum outcome (*begin)(struct client *client);
    /* The bytes must last until commit() returns or the client is closed. Outputs are partitioned
     * by key. By then *next_offset, if given, is past the record. */
    enum outcome (*produce)(struct client *client, const struct outgoing *record,
                            int64_t *next_offset);
    /* With the offsets to read next. It fails if the group no longer gives us their partitions. */
    enum outcome (*commit)(struct client *client, const struct place *offsets, size_t count);
};
