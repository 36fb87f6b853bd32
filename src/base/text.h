/* Text from outside. */
#pragma once

#include "base/buffer.h"

bool text_is_utf8(struct bytes text);
/* Appends the text with control characters and broken UTF-8 spelled as \xNN, so that it cannot
 * start a line of its own or steer a terminal. */
void text_add_printable(struct buffer *out, struct bytes text);
