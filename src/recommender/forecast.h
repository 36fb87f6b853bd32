/* The rating that the user in focus would give an item. */
#pragma once

#include "recommender/taste.h"

/* What the user's ratings say of the items in an item's row. Weights are squared similarities. */
struct item_evidence {
    float residual;     /* their weighted mean, shrunk towards zero, in spreads */
    float rated, total; /* the weight of those that the user rated, and of all */
    uint32_t count;
};

struct forecast {
    double value;    /* in units, and not yet held within the scale */
    double baseline; /* the mean and both biases */
    Kith__ScoredItem__Basis basis;
    uint32_t circle_ratings, similar_items;
    float terms[TERMS];
};

/* In all of these the item may be NAME_NONE. */
struct item_evidence forecast_item_evidence(const struct taste *taste, uint32_t item);
struct forecast forecast_rating(const struct taste *taste, uint32_t item);
/* For a rating being given at this time, which is coloured by those just before it. */
struct forecast forecast_rating_at(const struct taste *taste, uint32_t item, int64_t time_ms);
/* In constant time and with no taste, from the biases or, with --model paper, the means. */
struct forecast forecast_roughly(const struct model *model, uint32_t user, uint32_t item);
