#include "recommender/live.h"

#include "recommender/answer.h"
#include "recommender/rows.h"

enum { RATINGS_PER_SOLVE = 256 };

struct live {
    struct task *task;
    struct recommender *view;
    struct blend_sums *sums;
    uint64_t solved_at, stored_at; /* in ratings learnt */
};

struct live *live_open(struct task *task, struct recommender *view) {
    struct live *live = NEW(struct live);
    live->task = task;
    live->view = view;
    live->sums = &view->model.blend.sums[task->partition];
    live->solved_at = live->stored_at = live->sums->ratings;
    return live;
}

void live_close(struct live *live) {
    free(live);
}

static struct taste *focus_afresh(struct live *live, uint32_t user) {
    struct model *model = &live->view->model;
    struct taste *taste = live->view->refresh.tastes.items[0];
    if (model->paper) paper_update(model->paper, &model->matrix, live->task->workers);
    taste_focus(taste, user);
    return taste;
}

static struct taste *focus_on_rater(struct live *live, uint32_t user) {
    struct refresh *refresh = &live->view->refresh;
    if (live->view->model.paper) return focus_afresh(live, user);
    const struct company *kept = refresh_kept_company(refresh, user);
    /* Until a newcomer has a row, their company is renewed each time that their ratings double. */
    uint32_t ratings = matrix_profile(&live->view->model.matrix, USERS, user)->count;
    if (kept && (kept->source == KITH__SUPPORT__SOURCE__CIRCLE || ratings & (ratings - 1))) {
        taste_focus_with(refresh->tastes.items[0], user, kept);
        return refresh->tastes.items[0];
    }
    struct taste *taste = focus_afresh(live, user);
    companies_keep(&refresh->companies, user, refresh_company_age(refresh, user), &taste->company);
    return taste;
}

static void solve(struct live *live) {
    blend_solve(&live->view->model.blend);
    live->solved_at = live->sums->ratings;
}

static void learn(struct live *live, const struct taste *taste, const struct forecast *forecast,
                  uint32_t item, float rating) {
    const struct matrix *matrix = &live->view->model.matrix;
    const double values[PREDICTORS] = {[BY_MODEL] = forecast->value,
                                       [BY_ITEM_MEAN] = matrix_node_mean(matrix, ITEMS, item),
                                       [BY_BIASES] = forecast->baseline};
    struct blend_sums *sums = live->sums;
    for (int by = 0; by < PREDICTORS; by++) {
        double error = matrix_rating(matrix, values[by]) - rating;
        sums->squared_errors[by] += error * error;
        sums->absolute_errors[by] += fabs(error);
    }
    blend_learn(sums, forecast->terms,
                (matrix_unit(matrix, rating) - forecast->baseline) / taste->spread);
    if (++sums->ratings >= live->solved_at + RATINGS_PER_SOLVE) solve(live);
}

static void publish(struct live *live, Kith__Prediction *prediction) {
    prediction->time_ms = live->task->now_ms;
    task_put(live->task, &predictions_topic, bytes_of(prediction->user), &prediction->base);
}

void live_score(struct live *live, const Kith__UserRecord *rating, uint32_t user, uint32_t item) {
    const struct model *model = &live->view->model;
    bool wanted = task_wants(live->task, &predictions_topic), backfill = live->task->catching_up;
    if (backfill && !wanted) return;
    Kith__Support support = KITH__SUPPORT__INIT;
    struct forecast forecast;
    if (backfill) {
        forecast = forecast_roughly(model, user, item);
        support.user_ratings = matrix_profile(&model->matrix, USERS, user)->count;
    } else {
        cells_prefetch(weights_row(&model->weights, ITEMS, item));
        cells_prefetch(matrix_cells(&model->matrix, ITEMS, item));
        const struct taste *taste = focus_on_rater(live, user);
        forecast = forecast_rating_at(taste, item, rating->time_ms);
        support = answer_support(taste);
        learn(live, taste, &forecast, item, rating->rating);
    }
    if (!wanted) return;
    Kith__ScoredItem scored = answer_item(model, rating->item, item, &forecast), *items = &scored;
    Kith__Prediction prediction = KITH__PREDICTION__INIT;
    prediction.user = rating->user;
    prediction.items = &items;
    prediction.n_items = 1;
    prediction.outcome_case = KITH__PREDICTION__OUTCOME_ACTUAL;
    prediction.actual = rating->rating;
    prediction.backfill = backfill;
    prediction.support = &support;
    publish(live, &prediction);
}

void live_answer(struct live *live, const Kith__Request *request, struct arena *arena) {
    if (!task_wants(live->task, &predictions_topic)) return;
    uint32_t user = matrix_find(&live->view->model.matrix, USERS, bytes_of(request->user));
    Kith__Prediction *prediction = answer_request(focus_afresh(live, user), request, 0, arena);
    if (kith__prediction__get_packed_size(prediction) > ROW_BYTES_MAX) {
        prediction->n_items = 0;
        prediction->error = "the answer is too large for one record; ask for fewer items";
    }
    publish(live, prediction);
}

void live_after_batch(struct live *live) {
    if (live->solved_at != live->sums->ratings) solve(live);
}

void live_before_commit(struct live *live) {
    static const char *const gauges[PREDICTORS][2] = {
        [BY_MODEL] = {"live_squared_error", "live_absolute_error"},
        [BY_ITEM_MEAN] = {"live_item_mean_squared_error", "live_item_mean_absolute_error"},
        [BY_BIASES] = {"live_biases_squared_error", "live_biases_absolute_error"},
    };
    const struct blend_sums *sums = live->sums;
    if (live->stored_at != sums->ratings) rows_put_blend(live->task, &live->view->model);
    live->stored_at = sums->ratings;
    /* Every task sees all ratings, so that only one may report them if gauges are to add up. */
    const struct matrix *matrix = &live->view->model.matrix;
    if (live->task->partition == 0) {
        task_gauge(live->task, "users", matrix->sides[USERS].active);
        task_gauge(live->task, "items", matrix->sides[ITEMS].active);
        task_gauge(live->task, "ratings", (double)matrix->count);
    }
    task_gauge(live->task, "live_ratings", (double)sums->ratings);
    for (int by = 0; by < PREDICTORS; by++) {
        task_gauge(live->task, gauges[by][0], sums->squared_errors[by]);
        task_gauge(live->task, gauges[by][1], sums->absolute_errors[by]);
    }
}
