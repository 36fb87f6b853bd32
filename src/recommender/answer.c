#include "recommender/answer.h"

#include "recommender/ranking.h"
#include "recommender/similarity.h"

static char *title_of(const struct model *model, uint32_t item) {
    const struct title *title = model_title(model, item);
    return title ? (char *)title->text : "";
}

Kith__ScoredItem answer_item(const struct model *model, const char *id, uint32_t item,
                             const struct forecast *forecast) {
    Kith__ScoredItem scored = KITH__SCORED_ITEM__INIT;
    scored.item = (char *)id;
    scored.title = title_of(model, item);
    scored.rating = (float)matrix_rating(&model->matrix, forecast->value);
    scored.basis = forecast->basis;
    scored.item_ratings = matrix_profile(&model->matrix, ITEMS, item)->count;
    scored.circle_ratings = forecast->circle_ratings;
    scored.similar_items = forecast->similar_items;
    return scored;
}

Kith__Support answer_support(const struct taste *taste) {
    Kith__Support support = KITH__SUPPORT__INIT;
    support.source = taste->company.source;
    support.user_ratings = (uint32_t)taste->rated.count;
    support.neighbours = (uint32_t)taste->company.members.count;
    return support;
}

static Kith__Neighbour *new_neighbour(const struct model *model, enum axis axis, uint32_t node,
                                      float weight, struct arena *arena) {
    Kith__Neighbour *neighbour = ARENA_ARRAY(arena, Kith__Neighbour, 1);
    kith__neighbour__init(neighbour);
    neighbour->id = matrix_id(&model->matrix, axis, node);
    if (axis == ITEMS) neighbour->title = title_of(model, node);
    neighbour->weight = weight;
    return neighbour;
}

static Kith__Neighbour *new_member(const struct model *model, const struct member *member,
                                   struct arena *arena) {
    Kith__Neighbour *neighbour = new_neighbour(model, USERS, member->user, member->weight, arena);
    if (isnan(member->gen)) return neighbour;
    neighbour->closeness_case =
        model->paper ? KITH__NEIGHBOUR__CLOSENESS_GEN : KITH__NEIGHBOUR__CLOSENESS_ESTIMATED_GEN;
    neighbour->gen = member->gen;
    return neighbour;
}

static Kith__Neighbour *with_rating(const struct model *model, Kith__Neighbour *neighbour,
                                    double value) {
    neighbour->given_case = KITH__NEIGHBOUR__GIVEN_RATING;
    neighbour->rating = (float)matrix_rating(&model->matrix, value);
    return neighbour;
}

static void add_reasons(const struct taste *taste, uint32_t item, size_t most,
                        Kith__ScoredItem *scored, struct arena *arena) {
    const struct model *model = taste->model;
    scored->because_users = ARENA_ARRAY(arena, Kith__Neighbour *, most);
    VEC_EACH (member, &taste->company.members) {
        if (scored->n_because_users == most) break;
        struct cells rated = matrix_cells(&model->matrix, USERS, member->user);
        uint32_t at = index_of(rated.others, rated.count, item);
        if (at < rated.count)
            scored->because_users[scored->n_because_users++] =
                with_rating(model, new_member(model, member, arena), rated.values[at]);
    }
    scored->because_items = ARENA_ARRAY(arena, Kith__Neighbour *, most);
    struct cells row = weights_row(&model->weights, ITEMS, item);
    for (uint32_t k = 0; k < row.count && scored->n_because_items < most; k++) {
        struct opinion opinion = taste->opinions.items[row.others[k]];
        if (opinion.rated != 0)
            scored->because_items[scored->n_because_items++] =
                with_rating(model, new_neighbour(model, ITEMS, row.others[k], row.values[k], arena),
                            opinion.value);
    }
}

struct answering {
    struct taste *taste;
    Kith__Prediction *prediction;
    size_t reasons;
    struct arena *arena;
};

static void add_item(const struct answering *to, const char *id, uint32_t item, float score) {
    struct forecast forecast = forecast_rating(to->taste, item);
    Kith__ScoredItem *scored = ARENA_ARRAY(to->arena, Kith__ScoredItem, 1);
    *scored = answer_item(to->taste->model, id, item, &forecast);
    scored->score = score;
    if (to->reasons) add_reasons(to->taste, item, to->reasons, scored, to->arena);
    to->prediction->items[to->prediction->n_items++] = scored;
}

static uint32_t *find_items(const struct model *model, char *const *ids, size_t count,
                            struct arena *arena) {
    uint32_t *items = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t k = 0; k < count; k++)
        items[k] = matrix_find(&model->matrix, ITEMS, bytes_of(ids[k]));
    return items;
}

/* Candidates that nobody has rated come last, in the order given. */
static void add_unrated_candidates(const struct answering *to, const Kith__Request *request,
                                   const uint32_t *items) {
    const struct matrix *matrix = &to->taste->model->matrix;
    struct names seen = {.seed = matrix->sides[ITEMS].names.seed};
    for (size_t k = 0; k < request->n_exclude; k++) names_add(&seen, bytes_of(request->exclude[k]));
    for (size_t k = 0; k < request->n_items && to->prediction->n_items < request->top; k++) {
        if (matrix_profile(matrix, ITEMS, items[k])->count) continue;
        uint32_t known = names_count(&seen);
        if (names_add(&seen, bytes_of(request->items[k])) == known &&
            !ranking_bars(to->taste, items[k]))
            add_item(to, request->items[k], items[k], 0);
    }
    names_free(&seen);
}

static void add_top(const struct answering *to, const Kith__Request *request,
                    const uint32_t *items) {
    const struct model *model = to->taste->model;
    struct wish wish = {
        .count = request->top,
        .candidates = request->n_items ? items : NULL,
        .candidate_count = request->n_items,
        .excluded = find_items(model, request->exclude, request->n_exclude, to->arena),
        .excluded_count = request->n_exclude,
    };
    size_t count;
    const struct scored *top = ranking_top(to->taste, &wish, &count);
    for (size_t k = 0; k < count; k++)
        add_item(to, matrix_id(&model->matrix, ITEMS, top[k].node), top[k].node, top[k].score);
    if (request->n_items) add_unrated_candidates(to, request, items);
}

Kith__Prediction *answer_request(struct taste *taste, const Kith__Request *request, size_t reasons,
                                 struct arena *arena) {
    Kith__Prediction *prediction = ARENA_ARRAY(arena, Kith__Prediction, 1);
    kith__prediction__init(prediction);
    prediction->id = request->id;
    prediction->user = request->user;
    prediction->support = ARENA_ARRAY(arena, Kith__Support, 1);
    *prediction->support = answer_support(taste);
    prediction->items =
        ARENA_ARRAY(arena, Kith__ScoredItem *, request->top ? request->top : request->n_items);

    struct answering to = {taste, prediction, reasons, arena};
    const uint32_t *items = find_items(taste->model, request->items, request->n_items, arena);
    if (request->top)
        add_top(&to, request, items);
    else
        for (size_t k = 0; k < request->n_items; k++) add_item(&to, request->items[k], items[k], 0);
    return prediction;
}

void answer_focus(struct taste *taste, const char *user) {
    taste_focus(taste, matrix_find(&taste->model->matrix, USERS, bytes_of(user)));
}

void answer_focus_guest(struct taste *taste, char *const *items, const double *ratings,
                        size_t count, struct arena *arena) {
    const struct matrix *matrix = &taste->model->matrix;
    const uint32_t *numbers = find_items(taste->model, items, count, arena);
    uint32_t *others = ARENA_ARRAY(arena, uint32_t, count), kept = 0;
    float *values = ARENA_ARRAY(arena, float, count);
    for (size_t k = count; k-- > 0;) {
        if (!matrix_profile(matrix, ITEMS, numbers[k])->count) continue;
        if (index_of(others, kept, numbers[k]) < kept) continue;
        others[kept] = numbers[k];
        values[kept++] = matrix_unit(matrix, (float)ratings[k]);
    }
    taste_focus_guest(taste, (struct cells){others, values, kept});
}

static Kith__Neighbours *new_neighbours(const char *id, size_t ratings, size_t room,
                                        struct arena *arena) {
    Kith__Neighbours *list = ARENA_ARRAY(arena, Kith__Neighbours, 1);
    kith__neighbours__init(list);
    list->id = (char *)id;
    list->ratings = (uint32_t)ratings;
    list->neighbours = ARENA_ARRAY(arena, Kith__Neighbour *, room);
    return list;
}

Kith__Neighbours *answer_closest_users(struct taste *taste, const char *user, size_t count,
                                       struct arena *arena) {
    answer_focus(taste, user);
    Kith__Neighbours *list = new_neighbours(user, taste->rated.count, count, arena);
    VEC_EACH (member, &taste->company.members)
        if (list->n_neighbours < count)
            list->neighbours[list->n_neighbours++] = new_member(taste->model, member, arena);
    return list;
}

Kith__Neighbours *answer_similar_items(struct taste *taste, const char *item, size_t count,
                                       struct arena *arena) {
    const struct model *model = taste->model;
    uint32_t node = matrix_find(&model->matrix, ITEMS, bytes_of(item));
    struct cells raters = matrix_cells(&model->matrix, ITEMS, node);
    /* Computed afresh, as the stored row may be too short, and --model paper keeps none. */
    similarity_row(&model->matrix, &model->biases, ITEMS, node, raters, count, &taste->totals,
                   &taste->best);
    Kith__Neighbours *list = new_neighbours(item, raters.count, count, arena);
    VEC_EACH (similar, &taste->best.kept)
        list->neighbours[list->n_neighbours++] =
            new_neighbour(model, ITEMS, similar->node, similar->score, arena);
    return list;
}
