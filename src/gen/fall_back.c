#include "gen/fall_back.h"

/* A fall-back solves to this share of the tolerance, which leaves room for later changes. */
#define FALL_BACK_MARGIN 0.5

void fall_back_drop(struct standing *self) {
    descent_close(self->descent);
    rows_close(self->own_rows);
    self->descent = NULL;
    self->own_rows = NULL;
}

void fall_back_start(struct standing *self, const struct rows *rows, uint32_t root_row) {
    fall_back_drop(self);
    while (self->queue.count > 0) dequeue(self);
    self->phase = SOLVING;
    self->work.fall_backs++;
    self->part_arcs = 0;
    if (graph_node(self->graph, self->root)->degree == 0) return;
    if (!rows) {
        uint32_t *row_of = rows_new_index(self->graph);
        rows = self->own_rows = rows_open(self->graph, self->root, row_of);
        root_row = row_of[self->root];
        free(row_of);
    }
    struct level *guess = NEW_ARRAY(struct level, rows->count);
    size_t known = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        guess[row] = self->levels[rows->nodes[row]];
        known += guess[row].high > 0;
    }
    self->descent = descent_open(kernel_available(0), rows, root_row,
                                 known > rows->count / 2 + 1 ? guess : NULL,
                                 self->tolerance * FALL_BACK_MARGIN);
    self->part_arcs = rows->arcs;
    self->work.arc_visits += 2 * rows->arcs;
    free(guess);
}

/* Takes the solve's levels. Every node in the part, and any that a change touched meanwhile, then
 * has its sums redone through the queue. */
static void finish(struct standing *self) {
    struct balance unknown = {.doubt = INFINITY};
    for (uint32_t row = 0; self->descent && row < self->descent->rows->count; row++) {
        uint32_t node = self->descent->rows->nodes[row];
        set_level(self, node, self->descent->levels[row]);
        self->marks[node] |= SEARCHED;
    }
    for (uint32_t node = 0; node < self->capacity; node++) {
        bool solved = self->marks[node] & SEARCHED;
        self->marks[node] &= (uint8_t)~SEARCHED;
        if (node == self->root) continue;
        if (!solved) cut_off(self, node);
        if (solved || self->marks[node] & QUEUED) self->balances[node] = unknown;
        if (solved) enqueue(self, node);
    }
    /* If the solve fell short, local work cannot do better, and must not go on trying. */
    double reached = self->descent ? self->descent->progress.bound : 0;
    self->bound = reached <= self->tolerance ? self->tolerance : 2 * reached;
    self->strain_allowed = self->bound < INFINITY ? strain_allowed(self->bound) : 0;
    if (self->bound == INFINITY)
        while (self->queue.count > 0) dequeue(self);
    fall_back_drop(self);
    self->phase = LOCAL;
    self->next_correction_visits += self->part_arcs;
}

void fall_back_advance(struct standing *self) {
    bool ended = true;
    if (self->descent) {
        ended = descent_advance(self->descent);
        self->work.arc_visits += self->descent->progress.arc_visits;
        self->descent->progress.arc_visits = 0;
    }
    if (ended) finish(self);
}
