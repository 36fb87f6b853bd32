/* All that a prediction reads: the facts, and what is derived from them. Any number of threads may
 * read it while none writes. */
#pragma once

#include "dataflow/state.h"
#include "recommender/biases.h"
#include "recommender/blend.h"
#include "recommender/history.h"
#include "recommender/paper.h"
#include "recommender/weights.h"

enum { FAVOURITES_KEPT = 1000 };

struct title {
    int64_t time_ms;
    char text[];
};

struct model {
    struct matrix matrix;
    VEC(struct history) histories; /* by user */
    size_t history_bytes;
    /* By item, the users that had a fact about it which is no rating, and so is not in the matrix.
     */
    struct map mentions;
    struct map titles;           /* by item */
    VEC(uint32_t) listings[2];   /* by node, how many rows of weights name it */
    struct worklist loosened[2]; /* nodes that may have lost their last use */

    struct biases biases;
    struct best favourites; /* the most liked items, sorted */
    struct weights weights;
    struct blend blend;
    struct paper *paper; /* NULL unless --model paper */
    /* For comparisons: the most similar users take the place of the closest. */
    bool without_gens;
};

/* The lowest rating that is a like. */
double model_like_at(const struct options *options, struct scale scale);

void model_init(struct model *model, const struct state *state);
void model_free(struct model *model);
size_t model_memory_bytes(const struct model *model);

/* The id's number, which is new if the id is. */
uint32_t model_node(struct model *model, enum axis axis, struct bytes id);
/* Sets a place in the user's history, and has the matrix follow. Returns whether that changed. */
bool model_put_fact(struct model *model, uint32_t user, uint32_t place, struct fact fact);
/* The users that may have a fact about the item, some more than once. The caller frees them. */
uint32_t *model_users_of(const struct model *model, uint32_t item, size_t *count);

/* Takes the row over. */
void model_set_weights(struct model *model, enum axis axis, uint32_t node, struct cells row);

/* NULL if the item has none. */
const struct title *model_title(const struct model *model, uint32_t item);
/* NULL text removes it. */
void model_set_title(struct model *model, uint32_t item, const char *text, int64_t time_ms);

/* Has the next model_forget() look at the node. */
void model_loosen(struct model *model, enum axis axis, uint32_t node);
/* Drops the ids that no fact, title or row of weights names any more, so that an erased one leaves
 * memory too. No row may be waiting to be stored. `keeps`, if not NULL, can hold a user back. */
void model_forget(struct model *model, bool (*keeps)(void *argument, uint32_t user),
                  void *argument);

/* Leaves the `wanted` items with the most likes in `best`, sorted. */
void model_most_liked(const struct model *model, size_t wanted, struct best *best);
/* Brings up to date, in one go, all that is derived and not stored, and forgets unused ids. */
void model_derive(struct model *model, struct workers *workers);
/* The part of that which follows the biases' passes. */
void model_derive_rest(struct model *model, struct workers *workers);
