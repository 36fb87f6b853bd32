/* Bytes being built up. Zeroed, a buffer is empty; set `size` to 0 to use it again. */
#pragma once

#include "base/check.h"
#include "base/vec.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

/* Room for `size` more bytes, which do not count until the caller adds to buffer->size. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity - buffer->size)
        buffer->data = vec_grow(buffer->data, &buffer->capacity, buffer->size + size, 1);
    return buffer->data + buffer->size;
}

/* Adds `size` bytes for the caller to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t size) {
    char *added = buffer_reserve(buffer, size);
    buffer->size += size;
    return added;
}

static inline void buffer_add(struct buffer *buffer, struct bytes bytes) {
    if (bytes.size) memcpy(buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

static inline void buffer_add_char(struct buffer *buffer, char c) {
    *buffer_extend(buffer, 1) = c;
}

static inline void buffer_add_be64(struct buffer *buffer, uint64_t value) {
    store_be64(buffer_extend(buffer, sizeof value), value);
}

static inline struct bytes buffer_bytes(const struct buffer *buffer) {
    return (struct bytes){buffer->data ? buffer->data : "", buffer->size};
}

/* The contents as a C string, valid until the buffer next changes. */
static inline char *buffer_text(struct buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);
void buffer_free(struct buffer *buffer);
