/* Numbers that wait their turn, each at most once. Zeroed, it is empty. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct worklist {
    VEC(uint64_t) order;
    size_t head;
    struct map waiting;
};

static inline size_t worklist_count(const struct worklist *list) {
    return list->waiting.count;
}

void worklist_add(struct worklist *list, uint64_t number);
/* The one that has waited longest. The list must not be empty. */
uint64_t worklist_take(struct worklist *list);
static inline bool worklist_has(const struct worklist *list, uint64_t number) {
    return map_find(&list->waiting, number) != NULL;
}

void worklist_free(struct worklist *list);
