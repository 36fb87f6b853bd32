#include "base/memory.h"

#include <stdio.h>

static void *or_exit(void *block) {
    if (block) return block;
    fputs("kith: out of memory\n", stderr);
    _Exit(1);
}

void *memory_zeroed(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return or_exit(reallocarray(block, count ? count : 1, size));
}

void *memory_aligned(size_t count, size_t size) {
    size_t total;
    void *block = NULL;
    if (__builtin_mul_overflow(count ? count : 1, size, &total) ||
        posix_memalign(&block, CACHE_LINE_BYTES, total) != 0)
        return or_exit(NULL);
    return memset(block, 0, total);
}

char *memory_text(struct bytes text) {
    char *copy = memory_resize(NULL, text.size + 1, 1);
    if (text.size) memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}
