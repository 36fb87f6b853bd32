/* The highest few of many scores, with ties going to the lower id. Zeroed, it is ready to start. */
#pragma once

#include "base/names.h"

struct scored {
    uint32_t node;
    float score;
};

struct best {
    VEC(struct scored) kept;
    const struct names *names;
    size_t wanted, room;
    float floor; /* nothing below it can be among the best */
};

/* Scores below `floor` are ignored. It must not be negative. */
void best_start(struct best *best, const struct names *names, size_t wanted, float floor);
/* Leaves only the best in `kept`, in no order. */
void best_trim(struct best *best);
/* The same, best first. */
void best_sort(struct best *best);

static inline void best_offer(struct best *best, uint32_t node, float score) {
    if (!(score >= best->floor)) return;
    best->kept.items[best->kept.count++] = (struct scored){node, score};
    if (best->kept.count == best->room) best_trim(best);
}

static inline void best_free(struct best *best) {
    VEC_FREE(&best->kept);
}
