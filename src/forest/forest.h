/* One partition's host forests, as the operator drives them.
 *
 *              inlinks    to the parent
 *               ┌───┐     ┌───────┐
 *               ▼   │     ▼       │
 *     events ─▶ pages ─▶ directories ─▶ hosts ─▶ totals, locality, alerts
 *                 └────▶ edges ───────────┴────▶ host graph
 *
 * Every counter follows from one node alone, and nodes only exchange letters. So it does not matter
 * where the other end of a link lives, or how long a letter waits. That is what lets a backfill
 * outgrow memory: letters for a shard that is not cached pile up until they repay reading it. */
#pragma once

#include "dataflow/task.h"

struct forest *forest_open(struct task *task);
void forest_close(struct forest *forest);

/* Takes the letters of a routed record. forest_deliver() then applies them. */
void forest_accept(struct forest *forest, struct bytes letters);
void forest_deliver(struct forest *forest);

/* The rest are as in struct operator_type, where forest_pass_on() is after_work(). */
size_t forest_backlog(const struct forest *forest);
void forest_work(struct forest *forest);
void forest_pass_on(struct forest *forest);
void forest_store(struct forest *forest);
size_t forest_cache_bytes(const struct forest *forest);
void forest_committed(struct forest *forest, size_t keep_bytes);
