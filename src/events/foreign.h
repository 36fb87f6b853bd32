/* Protobuf from outside. */
#pragma once

#include "base/error.h"
#include "base/message.h"

static inline bool foreign_take_varint(struct bytes *wire, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < wire->size && i < 10; i++) {
        uint8_t byte = (uint8_t)wire->data[i];
        *value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte & 0x80) continue;
        *wire = bytes_after(*wire, i + 1);
        return true;
    }
    return false;
}

/* Takes off the header that a serializer for Confluent's schema registry adds, if it is there. */
MUST_USE bool foreign_strip_framing(struct bytes *value, struct error *error);

/* Like message_unpack(), but a NUL in a string becomes a byte that event_check() refuses, and
 * memory stays in proportion to the record. */
ProtobufCMessage *foreign_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                                 struct bytes wire, struct error *error);
