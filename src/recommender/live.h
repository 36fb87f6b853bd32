/* One partition's predictions: of each new rating before it is learnt, and for each request. */
#pragma once

#include "recommender/view.h"

struct live *live_open(struct task *task, struct recommender *view);
void live_close(struct live *live);

/* Publishes the prediction and, unless this is a backfill, learns from its error. */
void live_score(struct live *live, const Kith__UserRecord *rating, uint32_t user, uint32_t item);
void live_answer(struct live *live, const Kith__Request *request, struct arena *arena);

void live_after_batch(struct live *live);
/* Stores what was learnt, and shows the error as gauges. */
void live_before_commit(struct live *live);
