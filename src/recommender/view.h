/* The recommender's shared tables as one structure in memory.
 *
 * For queries: load it with tables_load_view(), call model_derive() on its model, and give each
 * thread a taste_open(). To follow changes, apply() their rows and derive again now and then. */
#pragma once

#include "dataflow/operator.h"
#include "recommender/refresh.h"

struct recommender {
    struct model model;
    struct refresh refresh;
    struct arena arena;
};

extern const struct view_type recommender_view;
