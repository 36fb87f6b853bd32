/* The rows of the table "totals": the sum of all hosts' measures, and one row for each window. */
#pragma once

#include "dataflow/task.h"
#include "forest/activity.h"

struct totals {
    struct counts counts;
    bool counts_changed;
    struct windows minutes, hours; /* newest first, as loaded */
};

struct totals *totals_load(struct state *state);
void totals_free(struct totals *totals);
/* Stores and publishes what has changed. */
void totals_put(struct totals *totals, struct task *task);

/* Sends counts and minutes to be added to the totals, and clears them. `minutes` may be NULL. */
void totals_send(struct task *task, struct counts *counts, struct windows *minutes);
