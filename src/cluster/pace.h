/* When a session commits, how much, and whether deferred work may come between. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct session;

struct pace {
    int64_t commit_ms, last_commit_ms, last_input_ms, assigned_ms;
    size_t batch_bytes;
    bool batch_was_full;   /* at the last commit */
    double records_per_ms; /* lately */
};

void pace_open(struct session *session);

/* New partitions have a tail to restore, and input that has waited. For a moment, those go first.
 */
bool pace_is_taking_over(const struct session *session);
bool pace_allows_work(const struct session *session);
/* How long a commit may wait for work that a user waits for. */
int64_t pace_awaited_work_ms(const struct session *session);

/* `drained` says that nothing more is there to poll. */
bool pace_is_due(struct session *session, bool drained);
/* Until the commit, if there is nothing else to do. */
int64_t pace_idle_wait_ms(struct session *session);

/* This decides whether the engine is catching up, by its health and the batch. */
void pace_begin_commit(struct session *session);
void pace_end_commit(struct session *session);
