/* Posted events on their way to the one thread that makes them durable. It takes all that wait at
 * once, so many small writes share one commit. */
#pragma once

#include "base/error.h"
#include "dataflow/topic.h"
#include "events/scale.h"

struct posted_event {
    const struct topic *input;
    struct bytes value; /* checked, and with its time set */
};

struct posting {
    VEC(struct posted_event) events;
    uint64_t ratings;
    struct scale ratings_seen; /* if there are ratings */

    /* The rest is the postbox's. */
    struct posting *next;
    enum { POSTING_WAITS, POSTING_DURABLE, POSTING_FAILED } outcome;
    struct error *error;
};

struct postbox *postbox_open(void);
/* Fails the postings that have not been taken, and all later ones. */
void postbox_shut(struct postbox *box);
void postbox_close(struct postbox *box);

/* Returns once the events are durable. After a failure, some of them may be. */
MUST_USE bool postbox_post(struct postbox *box, struct posting *posting, struct error *error);

/* Returns when a posting waits, the box is shut, or the time is up. False if it is shut. */
bool postbox_wait(struct postbox *box, int wait_ms);
/* For a taker that waits elsewhere: `ring` is called on each arrival, until it is set to NULL. */
void postbox_set_bell(struct postbox *box, void (*ring)(void *argument), void *argument);
bool postbox_is_empty(struct postbox *box);

/* The waiting postings as a list, oldest first, or NULL. */
struct posting *postbox_take(struct postbox *box);
/* Ends a list that was taken. `failure` is NULL if all of it is durable. */
void postbox_finish(struct postbox *box, struct posting *taken, const struct error *failure);
