/* The one commit point on Kafka. It comes in steps, so that the brokers and kith work side by side:
 *
 *     send_staged ...     send                       commit
 *     deferred work ...   the rest of the records    status, offsets, the end; then the store
 *                              └─ the next batch is read and routed ─┘
 */
#pragma once

#include "cluster/client.h"

struct session;

/* Zeroed, none is under way. */
struct transaction {
    bool is_open, is_sent;
    /* A status is marked as writing, which only another commit takes back. */
    bool is_busy;
    int64_t opened_ms;
    outgoing_list bundles, statuses;
    VEC(struct place) offsets;
    struct arena arena;
    struct buffer text;
};

/* Sends ahead what the tasks have staged so far. */
MUST_USE enum outcome transaction_send_staged(struct session *session);
/* Sends all else that they have routed and staged. Until the commit, only the tasks of the input
 * topics may run, the claims must stay, and the tables' batch must not be written. */
MUST_USE enum outcome transaction_send(struct session *session);
/* Commits that with its offsets and status records, and then stores the rows. If none of them has
 * changed, Kafka sees no transaction. */
MUST_USE enum outcome transaction_commit(struct session *session);
void transaction_free(struct transaction *transaction);
