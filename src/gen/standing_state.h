/* The inside of a standing root, for its local work in standing.c and its fall-back. */
#pragma once

#include "gen/descent.h"
#include "gen/standing.h"

enum mark { QUEUED = 1, CHANGED = 2, SEARCHED = 4 };

enum phase { LOCAL, FALLING_BACK, SOLVING };

struct standing {
    const struct graph *graph;
    uint32_t root;
    double tolerance, bound, strain_allowed;

    /* By node. */
    struct level *levels;
    struct balance *balances;
    uint8_t *marks;
    size_t capacity;

    VEC(uint32_t) queue, changed, searched;
    size_t queue_head;

    enum phase phase;
    struct standing_work work;
    /* Since it was last settled, or solved afresh. */
    size_t local_visits, next_search_visits, next_correction_visits;
    bool may_be_split;
    size_t part_arcs; /* at the last fall-back */

    struct rows *own_rows;
    struct descent *descent;
};

static inline void enqueue(struct standing *self, uint32_t node) {
    if (self->marks[node] & QUEUED || node == self->root) return;
    self->marks[node] |= QUEUED;
    VEC_PUSH(&self->queue, node);
}

static inline uint32_t dequeue(struct standing *self) {
    uint32_t node = self->queue.items[self->queue_head++];
    self->marks[node] &= (uint8_t)~QUEUED;
    if (2 * self->queue_head >= self->queue.count) {
        self->queue.count -= self->queue_head;
        memmove(self->queue.items, self->queue.items + self->queue_head,
                self->queue.count * sizeof node);
        self->queue_head = 0;
    }
    return node;
}

static inline void set_level(struct standing *self, uint32_t node, struct level level) {
    if (level.high != self->levels[node].high && !(self->marks[node] & CHANGED)) {
        self->marks[node] |= CHANGED;
        VEC_PUSH(&self->changed, node);
    }
    self->levels[node] = level;
}

static inline void cut_off(struct standing *self, uint32_t node) {
    set_level(self, node, (struct level){0});
    self->balances[node] = (struct balance){0};
}
