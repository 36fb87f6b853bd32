#include "forest/heap.h"

enum { BLOCK_BYTES_MIN = HEAP_SMALL_BYTES_MAX, BLOCK_BYTES_MAX = 64 << 10, WORD = 8 };

static size_t in_words(size_t size) {
    return (size + WORD - 1) / WORD;
}

static void *add_block(struct heap *heap, size_t size) {
    heap->bytes += size;
    VEC_PUSH(&heap->blocks, memory_resize(NULL, 1, size));
    return heap->blocks.items[heap->blocks.count - 1];
}

void *heap_alloc(struct heap *heap, size_t size) {
    if (size > HEAP_SMALL_BYTES_MAX) return add_block(heap, size);
    size_t words = in_words(size);
    void *piece = heap->spares ? heap->spares[words] : NULL;
    if (piece) {
        heap->spares[words] = *(void **)piece;
        return piece;
    }
    if (words * WORD >= heap->room) {
        heap->room = BLOCK_BYTES_MIN;
        while (heap->room < BLOCK_BYTES_MAX && heap->room < heap->bytes / 2) heap->room *= 2;
        heap->next = add_block(heap, heap->room);
    }
    heap->room -= words * WORD;
    heap->next += words * WORD;
    return heap->next - words * WORD;
}

void *heap_grow(struct heap *heap, void *piece, size_t size, size_t new_size) {
    if (size > HEAP_SMALL_BYTES_MAX) {
        void **block = heap->blocks.items + heap->blocks.count - 1;
        while (*block != piece) block--;
        heap->bytes += new_size - size;
        return *block = memory_resize(piece, 1, new_size);
    }
    void *grown = heap_alloc(heap, new_size);
    if (size == 0) return grown;
    memcpy(grown, piece, size);
    if (!heap->spares) {
        size_t spares_size = (in_words(HEAP_SMALL_BYTES_MAX) + 1) * sizeof *heap->spares;
        heap->spares = memset(add_block(heap, spares_size), 0, spares_size);
    }
    *(void **)piece = heap->spares[in_words(size)];
    heap->spares[in_words(size)] = piece;
    return grown;
}

void heap_free(struct heap *heap) {
    VEC_EACH (block, &heap->blocks) free(*block);
    VEC_FREE(&heap->blocks);
    *heap = (struct heap){0};
}
