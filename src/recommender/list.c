#include "recommender/list.h"

#include "recommender/answer.h"

Kith__Recommendations *list_compute(struct taste *taste, uint32_t user, uint32_t size,
                                    struct arena *arena) {
    taste_focus(taste, user);
    return list_for_focus(taste, size, arena);
}

Kith__Recommendations *list_for_focus(struct taste *taste, uint32_t size, struct arena *arena) {
    if (taste->rated.count == 0) return NULL;
    Kith__Request request = KITH__REQUEST__INIT;
    request.top = size;
    const Kith__Prediction *answer = answer_request(taste, &request, 0, arena);
    Kith__Recommendations *list = ARENA_ARRAY(arena, Kith__Recommendations, 1);
    kith__recommendations__init(list);
    list->user = matrix_id(&taste->model->matrix, USERS, taste->user);
    list->items = answer->items;
    list->n_items = answer->n_items;
    list->support = answer->support;
    return list;
}

bool list_matches(const Kith__Recommendations *published, const Kith__Recommendations *fresh,
                  struct scale scale) {
    if (!published || !fresh) return published == fresh;
    if (published->n_items != fresh->n_items) return false;
    for (size_t k = 0; k < fresh->n_items; k++) {
        const Kith__ScoredItem *was = published->items[k], *is = fresh->items[k];
        if (strcmp(was->item, is->item) != 0 || strcmp(was->title, is->title) != 0 ||
            fabsf(was->rating - is->rating) > LIST_RATING_TOLERANCE * (scale.high - scale.low) ||
            fabsf(was->score - is->score) > LIST_SCORE_TOLERANCE * is->score)
            return false;
    }
    return true;
}
