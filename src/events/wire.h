/* Protobuf from outside. */
#pragma once

#include "base/error.h"
#include "base/message.h"

/* Takes off the header that a serializer for Confluent's schema registry adds, if it is there. */
MUST_USE bool wire_strip_framing(struct bytes *value, struct error *error);

/* Like message_unpack(), but a NUL in a string becomes a byte that event_check() refuses, and
 * memory stays in proportion to the record. */
ProtobufCMessage *wire_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                              struct bytes wire, struct error *error);
