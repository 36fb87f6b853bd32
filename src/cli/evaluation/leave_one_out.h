/* The test of Morrison and Mahadevan: each rating of a user is taken out of the graph in turn, the
 * GENs are relaxed again from where they were, and Eq. 5 predicts it. */
#pragma once

#include "proto/evaluation.pb-c.h"
#include "recommender/model.h"

/* The model is a settled one of --model paper. `sample` users are chosen by the seed. A rating that
 * no other reachable user shares is passed over. */
Kith__PaperEvaluation *leave_one_out(const struct model *model, size_t sample, uint64_t seed,
                                     struct workers *workers, struct arena *arena);
