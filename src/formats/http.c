#include "formats/http.h"

#include "base/ascii.h"
#include "events/values.h"
#include "formats/codecs.h"
#include "html/links.h"

bool header_take(struct bytes *headers, struct bytes *name, struct bytes *value) {
    struct bytes line = ascii_take_until(headers, '\n');
    if (!ascii_trim_start(line).size) return false;
    while (headers->size && (*headers->data == ' ' || *headers->data == '\t')) {
        struct bytes more = ascii_take_until(headers, '\n');
        line.size = (size_t)(more.data + more.size - line.data);
    }
    *name = ascii_trim(ascii_take_until(&line, ':'));
    *value = ascii_trim(line);
    return true;
}

static bool parse_head(struct bytes message, struct http_response *response) {
    *response = (struct http_response){0};
    struct bytes status_line = ascii_take_until(&message, '\n');
    if (!ascii_starts_with(ascii_take_until(&status_line, ' '), "HTTP/")) return false;
    status_line = ascii_trim_start(status_line);
    for (size_t i = 0; i < 3; i++) {
        if (i == status_line.size || !ascii_is_digit(status_line.data[i])) return false;
        response->fetch.status = response->fetch.status * 10 + (status_line.data[i] - '0');
    }
    for (struct bytes name, value; header_take(&message, &name, &value);) {
        if (ascii_is(name, "content-type")) response->fetch.content_type = value;
        if (ascii_is(name, "location")) response->fetch.location = value;
        if (ascii_is(name, "transfer-encoding")) response->transfer_encoding = value;
        if (ascii_is(name, "content-encoding")) response->content_encoding = value;
    }
    response->body = message;
    return true;
}

bool http_parse(struct bytes message, struct http_response *response) {
    if (!parse_head(message, response)) return false;
    /* "100 Continue" and "103 Early Hints" come before the real response. */
    for (struct http_response next;
         response->fetch.status / 100 == 1 && parse_head(response->body, &next);)
        *response = next;
    return true;
}

static bool take_chunk_size(struct bytes *body, size_t *size) {
    struct bytes line = ascii_take_until(body, '\n');
    struct bytes digits = ascii_trim(ascii_take_until(&line, ';'));
    *size = 0;
    for (size_t i = 0; i < digits.size; i++) {
        int digit = ascii_hex_value(digits.data[i]);
        if (digit < 0 || *size > UINT32_MAX) return false;
        *size = *size * 16 + (size_t)digit;
    }
    return digits.size;
}

/* Some crawlers join the chunks and keep the header, so what is not chunked is kept as it is. */
static void join_chunks(struct bytes body, struct buffer *out) {
    struct bytes rest = body;
    for (size_t size; take_chunk_size(&rest, &size); body = rest) {
        if (!size) return;
        if (size > rest.size) size = rest.size;
        buffer_add(out, bytes_at(rest.data, size));
        rest = bytes_after(rest, size);
        ascii_take(&rest, '\r');
        ascii_take(&rest, '\n');
    }
    buffer_add(out, body);
}

/* NULL if the body is plain. That too happens in spite of the header. */
static const struct codec *codec_for(struct bytes encoding, struct bytes body) {
    if (ascii_is_among(encoding, "gzip x-gzip zstd")) return codec_detect(body);
    if (!ascii_is_among(encoding, "br deflate") || body.size < 2 || html_is_likely(body))
        return NULL;
    if (ascii_is(encoding, "br")) return &brotli_codec;
    /* Servers disagree on whether "deflate" has zlib's header. */
    unsigned header = (uint8_t)body.data[0] * 256U + (uint8_t)body.data[1];
    return (header & 0x0f00) == 0x0800 && header % 31 == 0 ? &zlib_codec : &deflate_codec;
}

static bool inflate(const struct codec *codec, struct buffer *out, struct bytes *body,
                    struct error *error) {
    struct origin origin = {0};
    struct stream stream;
    stream_open_memory(&stream, &origin, *body);
    stream_push_codec(&stream, codec);
    struct bytes plain = stream_peek(&stream, RECORD_BYTES_MAX + 1);
    out->size = 0;
    buffer_add(out, plain);
    *body = buffer_bytes(out);
    stream_close(&stream);
    return body->size || !origin.failed || FAIL(error, "in the body, %s", origin.error.text);
}

bool http_decode_body(const struct http_response *response, struct buffer *out, struct bytes *body,
                      struct error *error) {
    enum { ENCODINGS_MAX = 3 };
    *body = response->body;
    out->size = 0;
    if (body->size && ascii_ends_with(response->transfer_encoding, "chunked")) {
        join_chunks(*body, out);
        *body = buffer_bytes(out);
    }
    struct bytes encodings[ENCODINGS_MAX], rest = response->content_encoding;
    size_t count = 0;
    while (rest.size && count < ENCODINGS_MAX)
        encodings[count++] = ascii_trim(ascii_take_until(&rest, ','));
    while (count-- && body->size <= RECORD_BYTES_MAX) {
        if (ascii_is_among(encodings[count], "compress x-compress dcb dcz"))
            return FAIL(error, "the Content-Encoding '%.*s' is not supported",
                        EXCERPT_ARG(encodings[count]));
        const struct codec *codec = codec_for(encodings[count], *body);
        if (codec && !inflate(codec, out, body, error)) return false;
    }
    return body->size <= RECORD_BYTES_MAX ||
           FAIL(error, "the page is larger than the limit of %d bytes", RECORD_BYTES_MAX);
}
