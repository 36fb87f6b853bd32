#include "recommender/tables.h"

const struct topic by_user_topic = {.name = "by-user", .kind = TOPIC_ROUTED};

const struct topic facts_table = {.name = "user-facts", .kind = TOPIC_SHARED};
const struct topic user_weights_table = {.name = "user-weights", .kind = TOPIC_SHARED};
const struct topic item_weights_table = {.name = "item-weights", .kind = TOPIC_SHARED};
const struct topic titles_table = {.name = "item-titles", .kind = TOPIC_SHARED};
const struct topic blend_table = {.name = "blend", .kind = TOPIC_SHARED};

const struct topic erasures_table = {.name = "erasures", .kind = TOPIC_STATE};
const struct topic lists_table = {.name = "user-lists", .kind = TOPIC_STATE};

const struct topic predictions_topic = {
    .name = "predictions", .kind = TOPIC_LOG, .message = &kith__prediction__descriptor};
const struct topic recommendations_topic = {
    .name = "recommendations", .kind = TOPIC_LATEST, .message = &kith__recommendations__descriptor};

const struct option_spec model_options[] = {
    {"model", OPTION_CHOICE, "blend|paper", "blend",
     "kith's own predictor, or Eq. 5 of Morrison and Mahadevan", .stored = true},
    {"alpha", OPTION_REAL, "A", "4", "With --model paper, the power of agreement in Eq. 6",
     .high = 16, .stored = true},
    {"beta", OPTION_REAL, "B", "2", "With --model paper, the inverse temperature in Eq. 5",
     .high = 1e6, .stored = true},
    {"like-at", OPTION_REAL, "RATING", NULL,
     "The lowest rating that is a like; by default three quarters up the scale", .stored = true},
    {0},
};

const struct option_spec list_options[] = {
    {"list-size", OPTION_INT, "N", "10", "Items for each user on the recommendations topic",
     .low = 1, .high = 200},
    {0},
};
