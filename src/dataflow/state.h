/* Committed state, for operators and queries alike. Any thread may read it.
 *
 * A failed read looks like a missing row, and marks the state as failed: nothing commits after
 * that, and a query checks state_ok() before it trusts its answer. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/options.h"
#include "dataflow/topic.h"

/* Returns whether to go on. The key and value last until it returns. */
typedef bool row_visitor(void *argument, struct bytes key, struct bytes value);

struct state {
    const struct options *options;
    uint64_t hash_seed;
    uint32_t partitions;

    /* Supplied by the runtime. */
    bool (*get)(struct state *self, const struct topic *table, uint32_t partition, struct bytes key,
                struct arena *arena, struct bytes *value);
    void (*scan)(struct state *self, const struct topic *table, uint32_t partition,
                 struct bytes prefix, row_visitor *visit, void *argument);

    atomic_bool failed;
    struct error failure;
};

/* The hash of a host, user or other key. */
uint64_t state_hash(const struct state *state, struct bytes key);

/* The partition that owns a key with this hash. */
static inline uint32_t state_partition(const struct state *state, uint64_t hash) {
    return (uint32_t)(((hash >> 32) * state->partitions) >> 32);
}

/* The row as a message in the arena, or NULL if there is none. */
void *state_get(struct state *state, const struct topic *table, uint32_t partition,
                struct bytes key, const ProtobufCMessageDescriptor *type, struct arena *arena);

/* Visits the rows whose keys start with `prefix`, in the order of their keys. */
static inline void state_scan(struct state *state, const struct topic *table, uint32_t partition,
                              struct bytes prefix, row_visitor *visit, void *argument) {
    state->scan(state, table, partition, prefix, visit, argument);
}

/* Unpacks what kith itself wrote. If that fails, so has the state, and the result is NULL. */
void *state_unpack(struct state *state, const ProtobufCMessageDescriptor *type, struct bytes wire,
                   struct arena *arena);

/* Only the first failure is kept. */
PRINTF_LIKE(2, 3) void state_fail(struct state *state, const char *format, ...);
/* Call when no other thread is reading. */
MUST_USE bool state_ok(struct state *state, struct error *error);
