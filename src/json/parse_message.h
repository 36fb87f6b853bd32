/* Reads back what json/writer.h wrote. */
#pragma once

#include "base/message.h"

/* An output record in either format, as a message in the arena. NULL if it is neither. */
void *json_or_wire_to_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                              struct bytes record);

/* If the text is a JSON object, appends it on one line and with no control characters. */
bool json_add_minified(struct buffer *out, struct bytes text);
