/* An HTTP response as an archive stores it. */
#pragma once

#include "events/fetch.h"
#include "formats/stream.h"

/* Takes a "Name: value" line off the front of the headers, with any lines that continue it. False
 * at the empty line that ends them, which is taken too. WARC's own headers have this form. */
bool header_take(struct bytes *headers, struct bytes *name, struct bytes *value);

struct http_response {
    struct fetch fetch; /* without its URL */
    struct bytes transfer_encoding, content_encoding, body;
};

/* False unless it begins with a status line. */
bool http_parse(struct bytes message, struct http_response *response);

/* The body without its chunking and compression, in `out` or where it was. A body that is cut
 * short gives what there is. Fails if it is unreadable, or larger than RECORD_BYTES_MAX. */
MUST_USE bool http_decode_body(const struct http_response *response, struct buffer *out,
                               struct bytes *body, struct error *error);
