/* Routed topics never expire, so an instance deletes what it has read. A failure delays that until
 * after its next commit. */
#pragma once

#include "kafka/follower.h"

struct purge {
    struct kafka *kafka;
    rd_kafka_queue_t *answers;
    struct places read; /* as of the last commit, until they are purged */
    double committed_s, due_s;
};

struct purge purge_open(struct kafka *kafka);
/* With `finish`, it first purges what is left, and waits briefly for that. */
void purge_close(struct purge *purge, bool finish);

void purge_note_commit(struct purge *purge, const struct place *committed, size_t count);
/* Call it while idle too, or the last records, with any erased ids, would stay for good. */
void purge_if_due(struct purge *purge);
