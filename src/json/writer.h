/* JSON out, on one line. Whatever JSON kith prints is a message in proto/, written by this. */
#pragma once

#include "base/message.h"

/* Broken UTF-8 becomes U+FFFD. */
void json_add_string(struct buffer *out, struct bytes text);

/* Fields keep their names from the schema, and zeros are written. Unset messages and oneofs are
 * left out. All integers are numbers, bytes are base64, enums are their names, and a number that
 * is not finite is null. */
void json_add_message(struct buffer *out, const ProtobufCMessage *message);
