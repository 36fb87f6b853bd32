#include "base/arena.h"

enum { BLOCK_BYTES_MIN = 4 << 10, BLOCK_BYTES_MAX = 256 << 10 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char data[];
};

void arena_add_block(struct arena *arena, size_t size) {
    size_t usual = arena->newest ? 2 * arena->newest->size : BLOCK_BYTES_MIN;
    if (usual > BLOCK_BYTES_MAX) usual = BLOCK_BYTES_MAX;
    if (size < usual) size = usual;
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);
    block->older = arena->newest;
    block->size = size;
    *arena = (struct arena){block, block->data, size};
}

static void free_blocks(struct arena_block *block) {
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena) {
    struct arena_block *kept = arena->newest;
    if (!kept || kept->size > BLOCK_BYTES_MAX) {
        arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (struct arena){kept, kept->data, kept->size};
}

void arena_free(struct arena *arena) {
    free_blocks(arena->newest);
    *arena = (struct arena){0};
}
