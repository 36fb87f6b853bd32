/* Sorting by a 64-bit key, for the hot paths where qsort()'s calls cost too much. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct keyed {
    uint64_t key;
    uint64_t value; /* usually the place of the thing that has the key */
};

typedef VEC(struct keyed) keyed_list;

/* Ascending and stable. The list grows, to have scratch space behind its items. */
void keyed_sort(keyed_list *list);
