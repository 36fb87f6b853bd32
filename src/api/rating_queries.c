/* Questions to the recommender. Every instance holds the whole model, so none is handed on. */
#include "api/context.h"
#include "api/lists.h"
#include "api/question.h"
#include "api/stored.h"
#include "recommender/answer.h"
#include "system/clock.h"

enum { USUAL_ROWS = 10, KEPT_LIST_SIZE_MAX = 200 };

static bool enter(struct api *api, struct http_request *request, struct model_lease *lease) {
    if (models_enter(api->models, lease) ||
        (stored_await(api->stored) && models_enter(api->models, lease)))
        return true;
    http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the ratings are still being restored");
    return false;
}

/* A like counts as the top of the scale. */
static bool place_on_scale(const struct question *question, struct scale scale,
                           struct http_request *request) {
    for (double *rating = question->ratings; rating < question->ratings + question->rated_count;
         rating++) {
        if (isnan(*rating)) *rating = scale.high;
        if (scale_holds(scale, (struct scale){*rating, *rating})) continue;
        http_reply_error(request, MHD_HTTP_BAD_REQUEST, "the rating %.15g is outside the scale %s",
                         *rating, scale_format(scale).text);
        return false;
    }
    return true;
}

static const Kith__Prediction *compute(struct model_lease *lease, const struct question *question,
                                       struct http_request *request) {
    struct taste *taste = models_taste(lease);
    if (*question->request.user)
        answer_focus(taste, question->request.user);
    else
        answer_focus_guest(taste, question->rated, question->ratings, question->rated_count,
                           &request->arena);
    Kith__Prediction *prediction =
        answer_request(taste, &question->request, question->reasons, &request->arena);
    prediction->time_ms = clock_wall_ms();
    http_reply_json(request, MHD_HTTP_OK, &prediction->base);
    return prediction;
}

/* Asked for apart, since a longer list is chosen from more items and may begin differently. */
static Kith__Prediction with_spares(Kith__Prediction list, struct taste *taste, uint32_t size,
                                    struct arena *arena) {
    if (list.n_items < size) return list;
    Kith__Request request = KITH__REQUEST__INIT;
    request.top = LIST_SPARES;
    request.exclude = ARENA_ARRAY(arena, char *, size);
    for (; request.n_exclude < size; request.n_exclude++)
        request.exclude[request.n_exclude] = list.items[request.n_exclude]->item;
    const Kith__Prediction *spares = answer_request(taste, &request, 0, arena);
    Kith__ScoredItem **items = ARENA_ARRAY(arena, Kith__ScoredItem *, size + spares->n_items);
    for (size_t i = 0; i < size + spares->n_items; i++)
        items[i] = i < size ? list.items[i] : spares->items[i - size];
    list.items = items;
    list.n_items += spares->n_items;
    return list;
}

/* NAME_NONE unless the question is for a known user's plain list. */
static uint32_t user_with_kept_list(const struct model *model, const struct question *question) {
    const Kith__Request *asked = &question->request;
    if (asked->n_items || asked->n_exclude || question->reasons || asked->top > KEPT_LIST_SIZE_MAX)
        return NAME_NONE;
    return matrix_find(&model->matrix, USERS, bytes_of(asked->user));
}

static void answer(struct api *api, struct http_request *request, uint32_t usual_top) {
    struct question question;
    struct model_lease lease;
    if (!question_read(request, usual_top, &question) || !enter(api, request, &lease)) return;
    struct list_query list = {&lease, user_with_kept_list(lease.model, &question),
                              question.request.top, clock_steady_s()};
    if (list.user == NAME_NONE) {
        if (place_on_scale(&question, lease.model->matrix.scale, request))
            compute(&lease, &question, request);
    } else if (lists_serve(api->lists, &list, &request->reply)) {
        http_reply(request, MHD_HTTP_OK, HTTP_JSON);
    } else {
        const Kith__Prediction *prediction = compute(&lease, &question, request);
        Kith__Prediction kept = with_spares(*prediction, lease.taste, list.size, &request->arena);
        lists_keep(api->lists, &list, &kept, clock_steady_s() - list.now_s);
    }
    models_leave(&lease);
}

void api_predict(void *argument, struct http_request *request) {
    answer(argument, request, 0);
}

void api_recommend(void *argument, struct http_request *request) {
    answer(argument, request, USUAL_ROWS);
}

static void answer_neighbours(struct api *api, struct http_request *request, const char *subject,
                              Kith__Neighbours *(*find)(struct taste *taste, const char *id,
                                                        size_t count, struct arena *arena)) {
    const char *id = http_query_required(request, subject);
    int64_t count = USUAL_ROWS;
    struct model_lease lease;
    if (!id || !http_query_int(request, "n", 1, ANSWER_ROWS_MAX, &count) ||
        !enter(api, request, &lease))
        return;
    http_reply_json(request, MHD_HTTP_OK,
                    &find(models_taste(&lease), id, (size_t)count, &request->arena)->base);
    models_leave(&lease);
}

void api_closest_users(void *argument, struct http_request *request) {
    answer_neighbours(argument, request, "user", answer_closest_users);
}

void api_similar_items(void *argument, struct http_request *request) {
    answer_neighbours(argument, request, "item", answer_similar_items);
}
