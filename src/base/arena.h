/* Memory that is given back all at once. Zeroed, an arena is empty. */
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *newest;
    char *next;
    size_t room;
};

void arena_add_block(struct arena *arena, size_t size);

/* Not zeroed, and aligned to 8 bytes. */
ALLOCATES static inline void *arena_alloc(struct arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->room) arena_add_block(arena, size);
    char *block = arena->next;
    arena->next += size;
    arena->room -= size;
    return block;
}

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count) * sizeof(type)))

/* A NUL-terminated copy. */
ALLOCATES static inline char *arena_text(struct arena *arena, struct bytes text) {
    char *copy = arena_alloc(arena, text.size + 1);
    if (text.size) memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

static inline struct bytes arena_copy(struct arena *arena, struct bytes bytes) {
    return (struct bytes){arena_text(arena, bytes), bytes.size};
}

/* Ends every allocation, and keeps one block for the next. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
