/* Varints, hashes and texts in a stream of bytes. Only kith writes these streams, and both Kafka
 * and RocksDB checksum them, so one that ends early is a bug. */
#pragma once

#include "base/buffer.h"

enum { VARINT_BYTES_MAX = 10 };

static inline void wire_add(struct buffer *out, uint64_t number) {
    char *start = buffer_reserve(out, VARINT_BYTES_MAX), *at = start;
    for (; number >= 0x80; number >>= 7) *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    out->size += (size_t)(at - start);
}

static inline void wire_add_signed(struct buffer *out, int64_t number) {
    wire_add(out, ((uint64_t)number << 1) ^ (uint64_t)(number >> 63));
}

static inline void wire_add_hash(struct buffer *out, uint64_t hash) {
    hash = htole64(hash);
    memcpy(buffer_extend(out, sizeof hash), &hash, sizeof hash);
}

static inline void wire_add_text(struct buffer *out, struct bytes text) {
    wire_add(out, text.size);
    buffer_add(out, text);
}

static inline struct bytes wire_take_bytes(struct bytes *in, size_t size) {
    INVARIANT(size <= in->size);
    struct bytes taken = bytes_at(in->data, size);
    *in = bytes_after(*in, size);
    return taken;
}

static inline uint64_t wire_take(struct bytes *in) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t)*wire_take_bytes(in, 1).data;
        number |= (uint64_t)(byte & 0x7f) << (shift & 63);
        if (byte < 0x80) return number;
    }
}

static inline int64_t wire_take_signed(struct bytes *in) {
    uint64_t number = wire_take(in);
    return (int64_t)((number >> 1) ^ -(number & 1));
}

static inline uint64_t wire_take_hash(struct bytes *in) {
    uint64_t hash;
    memcpy(&hash, wire_take_bytes(in, sizeof hash).data, sizeof hash);
    return le64toh(hash);
}

static inline struct bytes wire_take_text(struct bytes *in) {
    return wire_take_bytes(in, wire_take(in));
}
