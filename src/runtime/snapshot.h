/* A state directory opened for queries, as it stood at that moment. An instance may be running. */
#pragma once

#include "runtime/tables.h"
#include "runtime/topology.h"

struct snapshot {
    /* Its options are the stored ones, and defaults for the rest. */
    struct state *state;
    struct tables *tables;
    const struct topology *topology;
    struct options options;
};

struct snapshot *snapshot_open(const struct topology *topology, const char *folder,
                               struct error *error);
void snapshot_close(struct snapshot *snapshot);

/* Fail if other instances own that part of the table, so that an answer is never a silent part. */
MUST_USE bool snapshot_holds(struct snapshot *snapshot, const struct topic *table,
                             uint32_t partition, struct error *error);
MUST_USE bool snapshot_holds_all(struct snapshot *snapshot, const struct topic *table,
                                 struct error *error);

/* For a bus to record whether this directory's copy of a table's partition is out of date. */
void snapshot_mark_stale(struct tables *tables, const struct topic *table, uint32_t partition,
                         bool stale);
