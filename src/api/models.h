/* The recommender's model, for queries that never wait for a change to it.
 *
 * There are two copies. Readers use the front one, while a thread brings the back one up to the
 * last commit. Then the two swap, and once its readers have left, the other gets the same rows. So
 * a reader sees whole commits, and both copies give users and items the same numbers. */
#pragma once

#include "dataflow/task.h"

struct models *models_open(void);
void models_close(struct models *models);
size_t models_memory_bytes(struct models *models);

/* These three are for the thread that commits. `whole` says that the tables are restored. */

/* Starts afresh from the stored rows. */
void models_load(struct models *models, struct state *state, bool whole);
/* Rows of other tables are ignored. */
void models_stage(struct models *models, const struct outgoing *row);
/* Returns the number of the newest change. It waits only if the copies are far behind. */
uint64_t models_commit(struct models *models, bool whole);

/* Returns once readers see every change that was committed before the call. */
void models_await(struct models *models);

/* Readers see a new rating at once, but what follows from all ratings, such as the biases, is
 * derived again only so often as to take a small share of the time. */
struct models_progress {
    uint64_t exact;  /* the newest change up to which nothing is left to derive */
    double behind_s; /* the age of the oldest change after that, or 0 */
};

struct models_progress models_progress(struct models *models);

/* One reader's hold on the front copy. */
struct model_lease {
    const struct model *model;
    /* `load` changes when the numbers of users and items do, and `version` with any change. */
    uint64_t load, version;
    double changed_s;

    struct model_copy *copy;
    struct taste *taste;
};

/* Fails until the tables are restored. */
MUST_USE bool models_enter(struct models *models, struct model_lease *lease);
/* Scratch memory for a query. There is only so much, so this may wait for other readers. */
struct taste *models_taste(struct model_lease *lease);
void models_leave(struct model_lease *lease);
