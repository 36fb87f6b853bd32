/* The memory of one shard's nodes. It keeps them close together, knows its size, and is freed at
 * once, where malloc() would take longer over a shard than reading it does. Zeroed, it is empty. */
#pragma once

#include "base/vec.h"

enum { HEAP_SMALL_BYTES_MAX = 4 << 10 };

struct heap {
    char *next;
    size_t room, bytes;
    VEC(void *) blocks;
    /* Pieces that were outgrown, as a chain for each size. */
    void **spares;
};

/* Not zeroed, and aligned to 8 bytes. */
ALLOCATES void *heap_alloc(struct heap *heap, size_t size);
/* Like realloc(), for a piece of `size` bytes, which may be none. */
ALLOCATES void *heap_grow(struct heap *heap, void *piece, size_t size, size_t new_size);
void heap_free(struct heap *heap);
