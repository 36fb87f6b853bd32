/* A borrowed run of bytes, not NUL-terminated. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const char *data;
    size_t size;
};

/* The two printf arguments of "%.*s". */
#define BYTES_ARG(bytes) (int)(bytes).size, (bytes).data

static inline struct bytes bytes_of(const char *text) {
    return (struct bytes){text, strlen(text)};
}

static inline struct bytes bytes_at(const void *data, size_t size) {
    return (struct bytes){data, size};
}

static inline struct bytes bytes_after(struct bytes bytes, size_t skipped) {
    return (struct bytes){bytes.data + skipped, bytes.size - skipped};
}

static inline bool bytes_start_with(struct bytes bytes, struct bytes prefix) {
    return bytes.size >= prefix.size &&
           (prefix.size == 0 || memcmp(bytes.data, prefix.data, prefix.size) == 0);
}

static inline bool bytes_equal(struct bytes a, struct bytes b) {
    return a.size == b.size && bytes_start_with(a, b);
}

static inline int bytes_compare(struct bytes a, struct bytes b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Numbers in keys are big-endian, so that keys sort as the numbers do. */
static inline uint64_t load_be64(const char *from) {
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return be64toh(value);
}

static inline void store_be64(char *to, uint64_t value) {
    value = htobe64(value);
    memcpy(to, &value, sizeof value);
}
