#include "base/message.h"

void message_pack(struct buffer *out, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    protobuf_c_message_pack(message, (uint8_t *)buffer_extend(out, size));
}

struct bytes message_pack_in(struct arena *arena, const ProtobufCMessage *message) {
    uint8_t *wire = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
    return bytes_at(wire, protobuf_c_message_pack(message, wire));
}

static void *take(void *arena, size_t size) {
    return arena_alloc(arena, size);
}

static void keep(void *arena, void *block) {
    (void)arena;
    (void)block;
}

void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                     struct bytes wire) {
    ProtobufCAllocator from_arena = {take, keep, arena};
    return protobuf_c_message_unpack(type, &from_arena, wire.size, (const uint8_t *)wire.data);
}
