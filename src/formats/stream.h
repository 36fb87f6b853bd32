/* Buffered bytes from a file, from memory, or from a layer over another stream.
 *
 *     file ── gzip ── a member of the tar inside ── UTF-16 to UTF-8 ── lines
 *
 * A stream that fails just ends, and the origin that all its layers share says why. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/limits.h"

/* Any input may grow to FREE_EXPANSION_BYTES, and beyond that by a multiple of its stored size. */
enum { FREE_EXPANSION_BYTES = 4 * RECORD_BYTES_MAX };

struct origin {
    /* Optional: called before a read that would block, and after each read. */
    void *argument;
    void (*waiting)(void *argument);
    void (*progress)(void *argument, uint64_t done, uint64_t total);
    /* How many times its stored size the input may grow to. 0 is no limit. */
    uint64_t expansion_max;

    int pipe;              /* its descriptor plus one, if reading can block */
    uint64_t stored_bytes; /* read so far */
    uint64_t total_bytes;  /* 0 if unknown */
    bool failed;
    struct error error;
};

/* Keeps the first failure. */
PRINTF_LIKE(2, 3) void origin_fail(struct origin *origin, const char *format, ...);
/* Fails the origin if `bytes` is more than its stored size allows, on top of a free allowance. */
MUST_USE bool origin_allows(struct origin *origin, uint64_t bytes, uint64_t free_bytes);

struct stream;

struct layer {
    /* Writes some bytes and returns how many, blocking only if it has none. 0 is the end. */
    size_t (*pull)(struct stream *stream, char *out, size_t room);
    void (*close)(void *state); /* optional */
};

/* How far the current line reaches. Putting back an earlier copy undoes stream_line_extend(). */
struct line_mark {
    uint64_t number; /* of the last line given, from 1 */
    size_t held;     /* its bytes and its line end, which are still in the buffer */
    bool after_cr, overlong;
};

struct stream {
    struct origin *origin;
    const struct layer *layer;
    void *state;
    struct stream *inner; /* owned */
    struct buffer buffer; /* always followed by a NUL */
    size_t at;
    uint64_t pulled_bytes;
    bool ended;
    struct line_mark line;
};

/* "-" is standard input. If the file cannot be opened, the origin fails. */
void stream_open_file(struct stream *stream, struct origin *origin, const char *path);
void stream_open_memory(struct stream *stream, struct origin *origin, struct bytes bytes);
/* From now on the stream gives what the layer makes of `inner`, which is the stream so far. */
void stream_push(struct stream *stream, const struct layer *layer, void *state);
void stream_close(struct stream *stream);

/* All that is buffered, which is `size` bytes or more unless the stream ends first. Whatever a
 * stream returns lasts until it is next read. */
struct bytes stream_peek(struct stream *stream, size_t size);
/* The same, but content with less than `size` once it has a line end, as a pipe may stop there. */
struct bytes stream_peek_line(struct stream *stream, size_t size);
/* The same, but content with less once a pipe has nothing more for the moment. */
struct bytes stream_peek_ready(struct stream *stream, size_t size);
/* False if the stream ends first. */
bool stream_skip(struct stream *stream, uint64_t size);

/* The next line, without its LF, CRLF or CR. One over RECORD_BYTES_MAX comes cut to a byte more
 * than that. The unfinished last line of a stream that failed is left out. */
bool stream_line(struct stream *stream, struct bytes *line);
/* Makes the line take in the next one too. False if there is none. */
bool stream_line_extend(struct stream *stream, struct bytes *line);
