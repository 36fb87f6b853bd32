/* A growable array of any type. Zeroed, it is empty. The macros evaluate `vec` more than once. */
#pragma once

#include "base/memory.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

ALLOCATES void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `total` items in all. */
#define VEC_RESERVE(vec, total)                                                                    \
    ((void)((!(vec)->items || (total) > (vec)->capacity) &&                                        \
            ((vec)->items =                                                                        \
                 vec_grow((vec)->items, &(vec)->capacity, (total), sizeof *(vec)->items))))

#define VEC_PUSH(vec, ...)                                                                         \
    do {                                                                                           \
        VEC_RESERVE(vec, (vec)->count + 1);                                                        \
        (vec)->items[(vec)->count] = (__VA_ARGS__);                                                \
        (vec)->count++;                                                                            \
    } while (0)

/* Declares `item` as a pointer to each in turn. The array must not grow meanwhile. */
#define VEC_EACH(item, vec)                                                                        \
    for (__auto_type item = (vec)->items; /* NOLINT(bugprone-macro-parentheses): a name */         \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_FREE(vec)                                                                              \
    (free((vec)->items), (vec)->items = NULL, (vec)->count = 0, (void)((vec)->capacity = 0))
