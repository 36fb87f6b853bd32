/* The recommender's queries, as messages. Each only reads the model. A result lives in the arena,
 * and borrows ids and titles from the model and the question. */
#pragma once

#include "proto/events.pb-c.h"
#include "recommender/forecast.h"

/* For the user in focus: the ratings of request->items or, with request->top, the best items.
 * `reasons` is how many of the users and items behind each to list. */
Kith__Prediction *answer_request(struct taste *taste, const Kith__Request *request, size_t reasons,
                                 struct arena *arena);

/* Focuses on the user with this id, who may be unknown. */
void answer_focus(struct taste *taste, const char *user);
/* Focuses on someone who gave these ratings. Unknown items are passed over, and of two ratings of
 * one item the later counts. */
void answer_focus_guest(struct taste *taste, char *const *items, const double *ratings,
                        size_t count, struct arena *arena);

/* Changes the focus. */
Kith__Neighbours *answer_closest_users(struct taste *taste, const char *user, size_t count,
                                       struct arena *arena);
Kith__Neighbours *answer_similar_items(struct taste *taste, const char *item, size_t count,
                                       struct arena *arena);

/* The parts of a prediction. `item` is the number of `id`, or NAME_NONE. */
Kith__ScoredItem answer_item(const struct model *model, const char *id, uint32_t item,
                             const struct forecast *forecast);
Kith__Support answer_support(const struct taste *taste);
