/* A task runs the operators of one input topic on one of its partitions, and is their only way to
 * the world. What they write through it is held back, and commits all together or not at all. */
#pragma once

#include "base/workers.h"
#include "dataflow/state.h"

struct record {
    struct bytes key, value; /* either may be a tombstone */
    /* The rest is set on input topics only. */
    int64_t time_ms;   /* for an event that states no time */
    uint64_t position; /* the later one wins a tie in time */
    const char *file;  /* NULL on Kafka */
    uint64_t line;
};

struct outgoing {
    const struct topic *topic;
    uint32_t partition; /* of a routed topic or a table */
    struct bytes key, value;
};

typedef VEC(struct outgoing) outgoing_list;

struct gauge {
    const char *name;
    double value;
};

struct task {
    const struct topic *input;
    uint32_t partition;
    struct state *state;
    /* A number that the tasks of one round share, and the wall clock when it began. */
    uint64_t round;
    int64_t now_ms;
    /* More input is waiting, so this is a backfill and not live traffic. */
    bool catching_up;
    /* That, or the backlog which it left is still being worked off. */
    bool backfilling;
    /* What its rows and outputs weigh in this commit, and where deferred work should stop. */
    size_t staged_bytes, commit_bytes_max;
    /* Set by work() that cannot go on before the next commit, which FOR_COMMIT brings forward. */
    enum { FOR_NOTHING, FOR_TIME, FOR_COMMIT } work_waits;
    /* All threads for a task with a view, as those run one at a time; otherwise just its own. */
    struct workers *workers;

    /* The rest is the runtime's. */
    const struct topic *const *unwanted;
    struct arena arena;
    outgoing_list routed, staged;
    size_t routed_bytes; /* in this commit */
    VEC(struct gauge) gauges;
    uint64_t rejected_count;
    struct error last_rejection;
};

/* Sends a record on a routed topic, to the partition from state_partition(), or 0 if single. */
void task_send(struct task *task, const struct topic *topic, uint32_t partition,
               const ProtobufCMessage *message);

/* Writes a row of this task's partition of a table, or a record of an output. A NULL message
 * deletes the key. Reads see a row once it has committed. Keep a value under ROW_BYTES_MAX. */
void task_put(struct task *task, const struct topic *topic, struct bytes key,
              const ProtobufCMessage *message);

enum { ROW_BYTES_MAX = 900 << 10 };

/* False if this output goes nowhere, so that making it can be skipped. */
static inline bool task_wants(const struct task *task, const struct topic *output) {
    return !topics_include(task->unwanted, output);
}

/* Puts an input record on the rejected topic. */
PRINTF_LIKE(3, 4)
void task_reject(struct task *task, const struct record *record, const char *format, ...);

/* The same for an event that is refused after routing, where its place in `input` is not known. */
PRINTF_LIKE(4, 5)
void task_reject_event(struct task *task, const struct topic *input, const ProtobufCMessage *event,
                       const char *format, ...);

/* Shows a number in this task's status record. `name` is a literal. */
void task_gauge(struct task *task, const char *name, double value);
