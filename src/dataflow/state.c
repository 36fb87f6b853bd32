#include "dataflow/state.h"

#include "base/hash.h"

uint64_t state_hash(const struct state *state, struct bytes key) {
    return hash_bytes(key, state->hash_seed);
}

void *state_get(struct state *state, const struct topic *table, uint32_t partition,
                struct bytes key, const ProtobufCMessageDescriptor *type, struct arena *arena) {
    struct bytes wire;
    if (!state->get(state, table, partition, key, arena, &wire)) return NULL;
    return state_unpack(state, type, wire, arena);
}

void *state_unpack(struct state *state, const ProtobufCMessageDescriptor *type, struct bytes wire,
                   struct arena *arena) {
    void *message = message_unpack(arena, type, wire);
    if (!message) state_fail(state, "a stored %s record is damaged", type->name);
    return message;
}

void state_fail(struct state *state, const char *format, ...) {
    if (atomic_exchange(&state->failed, true)) return;
    ERROR_SET_VARIADIC(&state->failure, format);
}

bool state_ok(struct state *state, struct error *error) {
    return !atomic_load(&state->failed) || FAIL(error, "%s", state->failure.text);
}
