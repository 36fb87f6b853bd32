/* Text in any encoding as UTF-8, as a layer on a stream. */
#pragma once

#include "formats/stream.h"

/* Whether iconv knows the name. */
MUST_USE bool encoding_check(const char *name, struct error *error);

/* Drops a byte-order mark, which overrides `encoding`. NULL means UTF-8, and changes no byte.
 * Bytes that the encoding lacks become 0xff, which spoils only the record that holds them. */
void stream_decode(struct stream *stream, const char *encoding);
