/* What an operator is. The runtime opens one for each partition of its input, and repeats:
 *
 *     on_record ... after_batch     for one or more batches
 *     work ... after_work           if there is backlog and time
 *     before_commit, the commit, after_commit
 *
 * Records of an input topic, and a view's foreign rows, may also come during the commit. So
 * operators on an input keep no state, and only route.
 *
 * Nothing is rolled back. If a commit fails, operators and views are closed and opened again on
 * the committed state. Operators on one input share each task, in the order of their names. Every
 * hook is optional. */
#pragma once

#include "dataflow/task.h"

/* Shared tables as one structure in memory, of which an instance has one.
 *
 * Tasks that hold a view never run at the same time, so they use it without locks. They change it
 * themselves when they write its tables; apply() brings in the rows of all other writers. */
struct view_type {
    const struct topic *const *tables; /* NULL-terminated, in the order to load them */
    /* It reads the stored rows when it needs them, and is not given them on opening. */
    bool loads_itself;
    void *(*open)(struct state *state);
    /* Rows of different partitions or tables come in any order, and may repeat. */
    void (*apply)(void *view, const struct topic *table, uint32_t partition, struct bytes key,
                  struct bytes value);
    size_t (*memory_bytes)(const void *view);
    void (*close)(void *view);
};

struct operator_type {
    const char *name;
    const struct topic *input;
    /* NULL-terminated. A table is written from one input only, and has its partitions. */
    const struct topic *const *writes;
    const struct option_spec *const *options; /* NULL-terminated */
    const struct view_type *view;

    /* Returns `self`. The task and the view outlive it. The state may be another instance's work,
     * with its backlog lost, so whatever is derived should count as dirty. */
    void *(*open)(struct task *task, void *view);
    /* The record lasts until after_batch() returns. */
    void (*on_record)(void *self, const struct record *record);
    void (*after_batch)(void *self);

    /* Deferred work, in any unit; work() does a few milliseconds of it. */
    size_t (*backlog)(const void *self);
    void (*work)(void *self);
    void (*after_work)(void *self);
    /* Whether a user is waiting for some of it, so that a commit should wait a little too. */
    bool (*is_awaited)(const void *self);

    /* Writes the rows and outputs that were coalesced in memory. It may not send. */
    void (*before_commit)(void *self);
    /* What can be dropped and read again; after_commit() trims it to `keep_bytes`. */
    size_t (*cache_bytes)(const void *self);
    void (*after_commit)(void *self, size_t keep_bytes);
    void (*close)(void *self);
};

#define TOPICS(...) ((const struct topic *const[]){__VA_ARGS__, NULL})
#define OPTION_TABLES(...) ((const struct option_spec *const[]){__VA_ARGS__, NULL})
