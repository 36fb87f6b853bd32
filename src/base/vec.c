#include "base/vec.h"

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 2;
    *capacity = needed > grown ? needed : grown;
    return memory_resize(items, *capacity, item_size);
}
