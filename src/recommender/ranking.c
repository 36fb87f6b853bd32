#include "recommender/ranking.h"

#include <float.h>

#include "recommender/forecast.h"
#include "recommender/terms.h"

static void bar_unwanted(struct taste *taste, const struct wish *wish) {
    map_clear(&taste->barred);
    for (size_t k = 0; k < wish->excluded_count; k++)
        if (wish->excluded[k] != NAME_NONE) map_put(&taste->barred, wish->excluded[k]);
    if (taste->user == NAME_NONE) return;
    const struct history *history = &taste->model->histories.items[taste->user];
    for (uint32_t place = 0; place < history->count; place++)
        if (fact_hides(history_fact(history, place)))
            map_put(&taste->barred, fact_item(history_fact(history, place)));
}

static void count_votes(struct taste *taste) {
    const struct matrix *matrix = &taste->model->matrix;
    int32_t votes[SAMPLE_SIZE];
    accumulator_start(&taste->totals, matrix_size(matrix, ITEMS));
    VEC_EACH (member, &taste->company.members) {
        if (member->weight == 0) break;
        if (member + 2 < taste->company.members.items + taste->company.members.count)
            cells_prefetch(matrix_cells(matrix, USERS, member[2].user));
        struct cells rated = cells_sample(matrix_cells(matrix, USERS, member->user));
        terms_of_vote(rated, member->weight, matrix->like_at, votes);
        accumulator_add(&taste->totals, rated, votes);
    }
}

/* Adds the item to the picks with its votes, unless it is there already or unwanted. */
static bool pick(struct taste *taste, uint32_t item) {
    if (!matrix_profile(&taste->model->matrix, ITEMS, item)->count ||
        taste->opinions.items[item].rated != 0 || map_find(&taste->barred, item))
        return false;
    map_put(&taste->barred, item);
    VEC_PUSH(&taste->picks, (struct scored){item, (float)taste->totals.sums[item]});
    return true;
}

/* These fill a list that the circle cannot. */
static void pick_favourites(struct taste *taste, size_t wanted) {
    const struct model *model = taste->model;
    VEC_EACH (favourite, &model->favourites.kept)
        if (pick(taste, favourite->node) && --wanted == 0) return;
    model_most_liked(model, wanted + taste->rated.count + taste->barred.count, &taste->best);
    VEC_EACH (favourite, &taste->best.kept)
        if (pick(taste, favourite->node) && --wanted == 0) return;
}

/* Also clears the votes. */
static void pick_most_voted(struct taste *taste, size_t wanted) {
    VEC_EACH (item, &taste->rated) taste->totals.sums[*item] = 0;
    MAP_EACH (barred, &taste->barred) taste->totals.sums[barred->key] = 0;
    best_start(&taste->shortlist, &taste->model->matrix.sides[ITEMS].names, wanted, FLT_MIN);
    accumulator_collect(&taste->totals, NULL, &taste->shortlist);
    best_trim(&taste->shortlist);
    VEC_EACH (voted, &taste->shortlist.kept) VEC_PUSH(&taste->picks, *voted);
}

static float score(const struct taste *taste, struct scored voted) {
    const struct matrix *matrix = &taste->model->matrix;
    const struct profile *item = matrix_profile(matrix, ITEMS, voted.node);
    float users = (float)matrix->sides[USERS].active, liked = (float)item->likes / users;
    if (taste->rated.count == 0) return liked;
    struct item_evidence similar = forecast_item_evidence(taste, voted.node);
    float familiarity = (similar.rated + FAMILIAR_PRIOR) / (similar.total + UNFAMILIAR_PRIOR);
    float votes = voted.score / VOTE_STEPS + CROWD_VOTES / (float)taste->rated.count * liked;
    return votes * expf(FAMILIARITY_POWER * logf(familiarity) + RESIDUAL_GAIN * similar.residual -
                        POPULARITY_POWER * logf((float)item->count / users));
}

const struct scored *ranking_top(struct taste *taste, const struct wish *wish, size_t *count) {
    bar_unwanted(taste, wish);
    count_votes(taste);
    taste->picks.count = 0;
    if (wish->candidates) {
        for (size_t k = 0; k < wish->candidate_count; k++) pick(taste, wish->candidates[k]);
        pick_most_voted(taste, 0);
    } else {
        size_t shortlist = SHORTLIST_PER_ITEM * wish->count;
        pick_favourites(taste, wish->count > FAVOURITES_MIN ? wish->count : FAVOURITES_MIN);
        pick_most_voted(taste, shortlist > SHORTLIST_MIN ? shortlist : SHORTLIST_MIN);
    }
    best_start(&taste->best, &taste->model->matrix.sides[ITEMS].names, wish->count, 0);
    VEC_EACH (voted, &taste->picks) {
        if (voted + 1 < taste->picks.items + taste->picks.count)
            cells_prefetch(weights_row(&taste->model->weights, ITEMS, voted[1].node));
        best_offer(&taste->best, voted->node, score(taste, *voted));
    }
    best_sort(&taste->best);
    *count = taste->best.kept.count;
    return taste->best.kept.items;
}

const struct scored *ranking_most_liked(struct taste *taste, size_t wanted, size_t *count) {
    bar_unwanted(taste, &(struct wish){0});
    accumulator_start(&taste->totals, matrix_size(&taste->model->matrix, ITEMS));
    taste->picks.count = 0;
    pick_favourites(taste, wanted);
    *count = taste->picks.count;
    return taste->picks.items;
}
