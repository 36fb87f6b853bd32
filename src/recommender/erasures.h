/* When each erased user and item was erased. Only a keyed hash of the id is kept. */
#pragma once

#include "dataflow/task.h"
#include "recommender/matrix.h"

struct erasures {
    struct task *task;
    struct map times_ms[2];
};

/* Reads those of the task's partition. */
void erasures_open(struct erasures *erasures, struct task *task);
void erasures_close(struct erasures *erasures);

/* Stores it, unless a later one is known. */
void erasures_add(struct erasures *erasures, enum axis axis, const char *id, int64_t time_ms);
/* Whether an event that arrives now, with this time, is from before the id's erasure. */
bool erasures_cover(const struct erasures *erasures, enum axis axis, const char *id,
                    int64_t time_ms);
