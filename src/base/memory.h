/* Allocation that never returns NULL. Without memory the process ends, and what it had committed
 * stays whole. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/bytes.h"

enum { CACHE_LINE_BYTES = 64 };

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

ALLOCATES void *memory_zeroed(size_t count, size_t size);
ALLOCATES void *memory_resize(void *block, size_t count, size_t size);
/* Zeroed, and aligned to a cache line and the widest vector. */
ALLOCATES void *memory_aligned(size_t count, size_t size);
/* A NUL-terminated copy. */
ALLOCATES char *memory_text(struct bytes text);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed((count), sizeof(type)))
