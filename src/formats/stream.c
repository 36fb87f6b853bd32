#include "formats/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/clock.h"

enum { PULL_BYTES = 128 << 10, PIPE_PATIENCE_MS = 20 };

void origin_fail(struct origin *origin, const char *format, ...) {
    if (origin->failed) return;
    origin->failed = true;
    ERROR_SET_VARIADIC(&origin->error, format);
}

bool origin_allows(struct origin *origin, uint64_t bytes, uint64_t free_bytes) {
    uint64_t times = origin->expansion_max;
    if (!times || bytes <= free_bytes || (bytes - free_bytes) / times <= origin->stored_bytes)
        return true;
    origin_fail(origin,
                "it expands beyond the limit of %" PRIu64 " times its size; if that is "
                "as it should be, raise --max-expansion",
                times);
    return false;
}

static bool pipe_is_idle(const struct origin *origin, int patience_ms) {
    struct pollfd pipe = {.fd = origin->pipe - 1, .events = POLLIN};
    return origin->pipe && poll(&pipe, 1, patience_ms) <= 0;
}

static size_t pull_file(struct stream *stream, char *out, size_t room) {
    struct origin *origin = stream->origin;
    if (origin->waiting && pipe_is_idle(origin, 0)) origin->waiting(origin->argument);
    ssize_t size = TEMP_FAILURE_RETRY(read(*(int *)stream->state, out, room));
    if (size < 0) origin_fail(origin, "%s", strerror(errno));
    if (size <= 0) return 0;
    origin->stored_bytes += (size_t)size;
    if (origin->progress)
        origin->progress(origin->argument, origin->stored_bytes, origin->total_bytes);
    return (size_t)size;
}

static void close_file(void *descriptor) {
    if (*(int *)descriptor >= 0) close(*(int *)descriptor);
    free(descriptor);
}

void stream_open_file(struct stream *stream, struct origin *origin, const char *path) {
    static const struct layer file = {pull_file, close_file};
    int *descriptor = NEW(int);
    *stream = (struct stream){.origin = origin, .layer = &file, .state = descriptor};
    *descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (*descriptor < 0 || fstat(*descriptor, &status) != 0) {
        origin_fail(origin, "%s", strerror(errno));
        stream->ended = true;
    } else if (!S_ISREG(status.st_mode)) {
        origin->pipe = *descriptor + 1;
    } else if (!origin->total_bytes) {
        origin->total_bytes = (uint64_t)status.st_size;
    }
}

void stream_open_memory(struct stream *stream, struct origin *origin, struct bytes bytes) {
    *stream = (struct stream){.origin = origin, .ended = true};
    buffer_add(&stream->buffer, bytes);
    buffer_text(&stream->buffer);
}

void stream_push(struct stream *stream, const struct layer *layer, void *state) {
    struct stream *inner = NEW(struct stream);
    *inner = *stream;
    *stream =
        (struct stream){.origin = inner->origin, .layer = layer, .state = state, .inner = inner};
}

void stream_close(struct stream *stream) {
    if (stream->layer && stream->layer->close) stream->layer->close(stream->state);
    if (stream->inner) stream_close(stream->inner);
    free(stream->inner);
    buffer_free(&stream->buffer);
}

static inline struct bytes buffered(const struct stream *stream) {
    return bytes_after(buffer_bytes(&stream->buffer), stream->at);
}

static bool pull(struct stream *stream) {
    if (stream->ended) return false;
    struct buffer *buffer = &stream->buffer;
    if (stream->at) {
        buffer->size -= stream->at;
        memmove(buffer->data, buffer->data + stream->at, buffer->size);
        stream->at = 0;
    }
    size_t size = stream->layer->pull(stream, buffer_reserve(buffer, PULL_BYTES + 1), PULL_BYTES);
    buffer->size += size;
    buffer_text(buffer);
    stream->pulled_bytes += size;
    stream->ended =
        !size || !origin_allows(stream->origin, stream->pulled_bytes, FREE_EXPANSION_BYTES);
    return size;
}

/* A CRLF may come in two reads. The line goes out at the CR, and the LF is dropped here. */
static inline void release_line(struct stream *stream) {
    stream->at += stream->line.held;
    stream->line.held = 0;
    if (!stream->line.after_cr) return;
    stream->line.after_cr = false;
    if (buffered(stream).size || pull(stream)) stream->at += buffered(stream).data[0] == '\n';
}

struct bytes stream_peek(struct stream *stream, size_t size) {
    release_line(stream);
    while (buffered(stream).size < size && pull(stream)) {
    }
    return buffered(stream);
}

/* The first line end from `at` on, or the end of the text, which a NUL follows. */
static inline size_t find_line_end(struct bytes text, size_t at) {
    while ((at += strcspn(text.data + at, "\r\n")) < text.size && !text.data[at]) at++;
    return at;
}

struct bytes stream_peek_line(struct stream *stream, size_t size) {
    struct bytes text = stream_peek(stream, 1);
    while (text.size < size && find_line_end(text, 0) == text.size && !stream->ended)
        text = stream_peek(stream, text.size + 1);
    return text;
}

struct bytes stream_peek_ready(struct stream *stream, size_t size) {
    struct bytes text = stream_peek(stream, 1);
    /* In all, or a steady trickle would be held back until it had filled the size. */
    double deadline_s = clock_steady_s() + PIPE_PATIENCE_MS / 1e3;
    while (text.size < size && !stream->ended &&
           !pipe_is_idle(stream->origin, (int)fmax(0, 1e3 * (deadline_s - clock_steady_s()))))
        text = stream_peek(stream, text.size + 1);
    return text;
}

bool stream_skip(struct stream *stream, uint64_t size) {
    release_line(stream);
    while (buffered(stream).size < size) {
        size -= buffered(stream).size;
        stream->at = stream->buffer.size;
        if (!pull(stream)) return false;
    }
    stream->at += size;
    return true;
}

/* Holds the line that ends at the first line end from `from` on. */
static inline bool hold_line(struct stream *stream, size_t from, struct bytes *line) {
    size_t end = from;
    while ((end = find_line_end(buffered(stream), end)) == buffered(stream).size &&
           end <= RECORD_BYTES_MAX && pull(stream)) {
    }
    struct bytes text = buffered(stream);
    struct line_mark mark = {.number = stream->line.number + 1, .held = end};
    if (end > RECORD_BYTES_MAX) {
        mark.held = end = RECORD_BYTES_MAX + 1;
        mark.overlong = true;
    } else if (end < text.size) {
        bool cr = text.data[end] == '\r';
        mark.held += cr && text.data[end + 1] == '\n' ? 2 : 1;
        mark.after_cr = cr && end + 1 == text.size;
    } else if (end == from || stream->origin->failed) {
        return false;
    }
    stream->line = mark;
    *line = bytes_at(text.data, end);
    return true;
}

bool stream_line(struct stream *stream, struct bytes *line) {
    uint64_t number = stream->line.number;
    for (release_line(stream); stream->line.overlong; release_line(stream))
        if (!hold_line(stream, 0, line)) return false;
    stream->line.number = number;
    return hold_line(stream, 0, line);
}

bool stream_line_extend(struct stream *stream, struct bytes *line) {
    size_t from = stream->line.held;
    if (stream->line.after_cr && (buffered(stream).size > from || pull(stream)))
        from += buffered(stream).data[from] == '\n';
    bool extended = !stream->line.overlong && hold_line(stream, from, line);
    line->data = buffered(stream).data;
    return extended;
}
