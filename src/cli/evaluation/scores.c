#include "cli/evaluation/scores.h"

#include <stdatomic.h>

#include "recommender/forecast.h"
#include "recommender/panel.h"
#include "recommender/ranking.h"

enum { TOP = 10 };

struct testing {
    const struct model *model;
    const struct observation *held_out;
    struct scores *by_user;
    atomic_bool *listed[METHODS]; /* by item */
};

static void add_error(struct score *score, const struct matrix *matrix, double value,
                      double rating) {
    double error = matrix_rating(matrix, value) - rating;
    score->ratings++;
    score->squared_error += error * error;
    score->absolute_error += fabs(error);
}

static void add_list(const struct testing *testing, struct scores *scores, enum method method,
                     const struct scored *list, size_t count, const struct names *likes) {
    double gain = 0, ideal = 0, hits = 0;
    for (size_t k = 0; k < TOP; k++) {
        double discount = 1 / log2((double)k + 2);
        if (k < names_count(likes)) ideal += discount;
        if (k >= count) continue;
        atomic_store_explicit(&testing->listed[method][list[k].node], true, memory_order_relaxed);
        const char *id = matrix_id(&testing->model->matrix, ITEMS, list[k].node);
        if (names_find(likes, bytes_of(id)) == NAME_NONE) continue;
        gain += discount;
        hits++;
    }
    scores->of[method].users++;
    scores->of[method].ndcg += gain / ideal;
    scores->of[method].recall += hits / names_count(likes);
}

static void rank_for(const struct testing *testing, struct scores *scores, struct taste *taste,
                     const struct names *likes) {
    size_t count;
    const struct scored *top = ranking_top(taste, &(struct wish){.count = TOP}, &count);
    add_list(testing, scores, testing->model->without_gens ? WITHOUT_GENS : MODEL, top, count,
             likes);
    if (testing->model->without_gens) return;
    top = ranking_most_liked(taste, TOP, &count);
    add_list(testing, scores, POPULARITY, top, count, likes);
}

/* The questions are all of one user. */
static void test_user(const struct testing *testing, struct scores *scores, struct taste *taste,
                      const struct keyed *questions, size_t count) {
    const struct matrix *matrix = &testing->model->matrix;
    struct names likes = {0};
    for (size_t k = 0; k < count; k++) {
        const struct observation *held = &testing->held_out[questions[k].value];
        uint32_t item = matrix_find(matrix, ITEMS, bytes_of(held->item));
        if (matrix_unit(matrix, (float)held->rating) >= matrix->like_at)
            names_add(&likes, bytes_of(held->item));
        struct forecast forecast = forecast_rating(taste, item);
        if (testing->model->without_gens) {
            add_error(&scores->of[WITHOUT_GENS], matrix, forecast.value, held->rating);
            continue;
        }
        add_error(&scores->of[MODEL], matrix, forecast.value, held->rating);
        add_error(&scores->of[BIASES], matrix, forecast.baseline, held->rating);
        add_error(&scores->of[ITEM_MEAN], matrix, matrix_node_mean(matrix, ITEMS, item),
                  held->rating);
    }
    if (names_count(&likes)) rank_for(testing, scores, taste, &likes);
    names_free(&likes);
}

static void visit_user(void *argument, struct taste *taste, const struct keyed *questions,
                       size_t count, size_t worker) {
    (void)worker;
    const struct testing *testing = argument;
    test_user(testing, &testing->by_user[taste->user], taste, questions, count);
}

static void add_scores(struct scores *to, const struct scores *from) {
    for (int method = 0; method < METHODS; method++) {
        struct score *sum = &to->of[method];
        const struct score *part = &from->of[method];
        sum->ratings += part->ratings;
        sum->squared_error += part->squared_error;
        sum->absolute_error += part->absolute_error;
        sum->users += part->users;
        sum->ndcg += part->ndcg;
        sum->recall += part->recall;
    }
}

static void add_coverage(struct score *score, const atomic_bool *listed, const struct side *items) {
    double count = 0;
    for (size_t item = 0; item < items->profiles.count; item++) count += listed[item];
    if (count == 0) return;
    score->tests++;
    score->coverage += count / items->active;
}

void scores_add_test(struct scores *scores, struct model *model, const struct observation *held_out,
                     size_t count, struct workers *workers) {
    struct panel panel = panel_open(model, workers);
    for (size_t k = 0; k < count; k++)
        if (!isnan(held_out[k].rating))
            panel_ask(&panel, model_node(model, USERS, bytes_of(held_out[k].user)), k);
    /* Summed by user and then in order, so that the figures do not depend on the threads. */
    uint32_t users = matrix_size(&model->matrix, USERS);
    struct testing testing = {model, held_out, .by_user = NEW_ARRAY(struct scores, users)};
    for (int method = 0; method < METHODS; method++)
        testing.listed[method] = NEW_ARRAY(atomic_bool, matrix_size(&model->matrix, ITEMS));
    panel_run(&panel, visit_user, &testing);

    for (uint32_t user = 0; user < users; user++) add_scores(scores, &testing.by_user[user]);
    for (int method = 0; method < METHODS; method++) {
        add_coverage(&scores->of[method], testing.listed[method], &model->matrix.sides[ITEMS]);
        free(testing.listed[method]);
    }
    free(testing.by_user);
    panel_close(&panel);
}

static struct score live_score_of(const struct blend_sums *sums, enum predictor by) {
    return (struct score){(double)sums->ratings, sums->squared_errors[by],
                          .absolute_error = sums->absolute_errors[by]};
}

void scores_add_live(struct scores *scores, const struct model *model) {
    const struct blend_sums *sums = &model->blend.sums[0];
    scores->of[model->without_gens ? WITHOUT_GENS : MODEL] = live_score_of(sums, BY_MODEL);
    if (model->without_gens) return;
    scores->of[BIASES] = live_score_of(sums, BY_BIASES);
    scores->of[ITEM_MEAN] = live_score_of(sums, BY_ITEM_MEAN);
}

static double mean_of(double sum, double count) {
    return count > 0 ? sum / count : NAN;
}

Kith__Baseline scores_figures(const struct scores *scores, enum method method) {
    static char *const names[METHODS] = {"model", "without_gens", "biases", "item_mean",
                                         "popularity"};
    const struct score *score = &scores->of[method];
    Kith__Baseline figures = KITH__BASELINE__INIT;
    figures.name = names[method];
    figures.rmse = sqrt(mean_of(score->squared_error, score->ratings));
    figures.mae = mean_of(score->absolute_error, score->ratings);
    figures.ndcg_at_10 = mean_of(score->ndcg, score->users);
    figures.recall_at_10 = mean_of(score->recall, score->users);
    figures.coverage = mean_of(score->coverage, score->tests);
    return figures;
}
