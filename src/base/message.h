/* Protobuf messages to and from bytes. Pass a message as `&message.base`. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buffer.h"

void message_pack(struct buffer *out, const ProtobufCMessage *message);
struct bytes message_pack_in(struct arena *arena, const ProtobufCMessage *message);
/* NULL if the bytes are no such message. The result lives in the arena. */
void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                     struct bytes wire);

/* To and from a `bytes` field. Neither copies. */
static inline ProtobufCBinaryData bytes_to_field(struct bytes bytes) {
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

static inline struct bytes bytes_of_field(ProtobufCBinaryData field) {
    return (struct bytes){field.len ? (const char *)field.data : "", field.len};
}
