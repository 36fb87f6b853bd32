/* How well the model and its baselines do, summed over any number of tests. Zeroed, it is empty. */
#pragma once

#include "cli/evaluation/dataset.h"
#include "proto/evaluation.pb-c.h"
#include "recommender/model.h"

enum method { MODEL, WITHOUT_GENS, BIASES, ITEM_MEAN, POPULARITY, METHODS };

struct score {
    double ratings, squared_error, absolute_error;
    double users, ndcg, recall;
    double tests, coverage;
};

struct scores {
    struct score of[METHODS];
};

/* Predicts and ranks held-out ratings with a settled model. With model->without_gens it scores that
 * method alone, and otherwise all the others. Unknown users get numbers in the model. */
void scores_add_test(struct scores *scores, struct model *model, const struct observation *held_out,
                     size_t count, struct workers *workers);
/* The same for the live errors that the model has summed. */
void scores_add_live(struct scores *scores, const struct model *model);

/* Methods with nothing scored have NaN. */
Kith__Baseline scores_figures(const struct scores *scores, enum method method);
