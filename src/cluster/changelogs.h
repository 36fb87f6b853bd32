/* Keeps the local tables in step with their changelogs. Each partition's next offset is stored in
 * the same batch as its rows, so whatever happens, catching up is a replay of the tail. */
#pragma once

#include "cluster/client.h"
#include "runtime/engine.h"

/* Kafka keeps a changelog's tombstones this long. */
#define TOMBSTONE_LIFE_MS (INT64_C(14) * 24 * 60 * 60 * 1000)

struct changelog {
    const struct topic *table;
    uint32_t partition;
    int64_t next_offset, stored_offset;
    int64_t sent_offset; /* the next one, if the open transaction commits */
    /* The copy is current once next_offset gets here. */
    int64_t target_offset;
    bool followed, stale;
};

struct changelogs {
    struct client *client;
    struct engine *engine;
    VEC(struct changelog) all; /* a table's partitions stand together, in order */
};

/* Starts following the shared tables. Call it before the engine loads its views. */
MUST_USE enum outcome changelogs_open(struct changelogs *logs);
void changelogs_close(struct changelogs *logs);

struct changelog *changelogs_find(const struct changelogs *logs, const struct topic *table,
                                  uint32_t partition);

/* Starts restoring the tables of these newly assigned partitions. */
MUST_USE enum outcome changelogs_restore(struct changelogs *logs, const struct place *assigned,
                                         size_t count);
/* The offsets still to read before this partition's task can start. */
uint64_t changelogs_remaining(const struct changelogs *logs, struct place assigned);
/* From now on the partition's task writes its tables, or another instance does. */
void changelogs_take(struct changelogs *logs, struct place assigned);
void changelogs_give_up(struct changelogs *logs, struct place assigned);

/* A record or position of a followed changelog. Returns whether it was news. */
bool changelogs_accept(struct changelogs *logs, const struct delivery *delivery);
/* After a commit: what was sent to the changelogs now counts. */
void changelogs_committed(struct changelogs *logs);
/* Writes the tables' batch, with the offsets that it brings them to. */
MUST_USE enum outcome changelogs_store(struct changelogs *logs);
