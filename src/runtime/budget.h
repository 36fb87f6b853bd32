/* Shares out --memory. The store has an eighth, a commit's records have about a quarter, and an
 * eighth is left for the allocator. Caches get what the code and the views leave of the rest. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct engine;
struct running_task;

/* How much input the next commit should take at most. */
size_t budget_batch_bytes(const struct engine *engine);
/* A task's commit_bytes_max, while it has no more backlog than the others. */
size_t budget_commit_bytes_min(const struct engine *engine);
size_t budget_cache_bytes(const struct running_task *running);

/* A large backfill does without the store's own log, if it can be replayed. */
void budget_choose_logging(struct engine *engine);

/* After a commit: tells each operator how much it may keep cached, and add to the next commit. */
void budget_share_out(struct engine *engine, bool had_input);
