/* Puts many users in focus, each once, on all threads. It only reads the model. */
#pragma once

#include "base/sort.h"
#include "recommender/taste.h"

struct panel {
    const struct model *model;
    struct workers *workers;
    struct taste **tastes; /* by worker */
    /* The questions: each key is a user's number or NAME_NONE, and each value is the caller's. */
    keyed_list questions;
};

/* All of one user's questions, in the order added. Calls with the same `worker` never overlap. */
typedef void panel_visitor(void *argument, struct taste *taste, const struct keyed *questions,
                           size_t count, size_t worker);

struct panel panel_open(const struct model *model, struct workers *workers);
void panel_close(struct panel *panel);

static inline void panel_ask(struct panel *panel, uint32_t user, uint64_t question) {
    VEC_PUSH(&panel->questions, (struct keyed){user, question});
}

/* Visits the questions, and forgets them. */
void panel_run(struct panel *panel, panel_visitor *visit, void *argument);
