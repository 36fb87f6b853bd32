/* The partitions that the group has given a session, and their tasks. */
#pragma once

#include "cluster/client.h"

struct session;

/* An assigned partition of an input or routed topic. */
struct claim {
    struct place next;            /* what to read next */
    struct running_task *running; /* NULL while its tables are restored */
    int64_t sent_until;           /* all that our tasks have routed to it lies below this */
    uint64_t published_status;    /* a hash of the last record */
    size_t sent_ahead;            /* of its task's staged records */
    bool has_answered;            /* with a record or its end, so that its lag is known */
    bool has_gathered;            /* since the last commit was sent */
    uint64_t records_judged, rejected_before;
};

/* NULL if the partition is not ours. */
struct claim *claims_find(struct session *session, struct place place);
/* An engine_addressee, for a session. */
struct running_task *claims_addressee(void *session, const struct outgoing *sent);

/* Takes new partitions, and starts restoring their tables. */
MUST_USE enum outcome claims_add(struct session *session, const struct place *partitions,
                                 size_t count);
MUST_USE enum outcome claims_start_restored(struct session *session);
/* Hands partitions back. All their work must have been committed. */
MUST_USE enum outcome claims_drop(struct session *session, const struct place *partitions,
                                  size_t count);
