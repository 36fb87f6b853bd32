/* The recommender's topics and options. */
#pragma once

#include "base/options.h"
#include "dataflow/topic.h"
#include "proto/rating_state.pb-c.h"
#include "proto/recommendations.pb-c.h"

extern const struct topic by_user_topic;
/* Every instance reads these. */
extern const struct topic facts_table, user_weights_table, item_weights_table, titles_table,
    blend_table;
/* Only their owners read these. `lists_table` repeats what is on the recommendations topic. */
extern const struct topic erasures_table, lists_table;
extern const struct topic predictions_topic, recommendations_topic;

extern const struct option_spec model_options[]; /* fixed with the state */
extern const struct option_spec list_options[];  /* --list-size */
