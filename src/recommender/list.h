/* A user's published list. */
#pragma once

#include "recommender/taste.h"

/* A list is published again when its items, their order or their titles change, or when a rating
 * has moved by this share of the scale, or a score by this share of itself. */
#define LIST_RATING_TOLERANCE 0.005
#define LIST_SCORE_TOLERANCE 0.05

/* Changes the focus. NULL if the user has no ratings. It borrows from the model. */
Kith__Recommendations *list_compute(struct taste *taste, uint32_t user, uint32_t size,
                                    struct arena *arena);
/* The same, for the user in focus. */
Kith__Recommendations *list_for_focus(struct taste *taste, uint32_t size, struct arena *arena);

/* Whether `published` may stand for `fresh`. Either may be NULL. */
bool list_matches(const Kith__Recommendations *published, const Kith__Recommendations *fresh,
                  struct scale scale);
