#include "recommender/forecast.h"

/* Above this many raters, it is quicker to search each member's ratings. */
enum { RATERS_WALKED_MAX = 20 * CIRCLE_SIZE, RECENT_FACTS = 32 };

struct item_evidence forecast_item_evidence(const struct taste *taste, uint32_t item) {
    struct cells row = weights_row(&taste->model->weights, ITEMS, item);
    float sum = 0, rated = 0, total = 0, count = 0;
    for (uint32_t k = 0; k < row.count; k++) {
        struct opinion opinion = taste->opinions.items[row.others[k]];
        float weight = row.values[k] * row.values[k];
        sum += weight * opinion.residual;
        rated += weight * opinion.rated;
        total += weight;
        count += opinion.rated;
    }
    return (struct item_evidence){sum / (rated + ITEMS_PRIOR), rated, total, (uint32_t)count};
}

struct circle_evidence {
    double sum, weight; /* the sum is of ratings less their users' biases */
    uint32_t count;
};

static struct circle_evidence ask_circle(const struct taste *taste, uint32_t item) {
    const struct model *model = taste->model;
    const float *biases = model->biases.values[USERS].items;
    struct cells raters = matrix_cells(&model->matrix, ITEMS, item);
    struct circle_evidence found = {0};
    if (raters.count <= RATERS_WALKED_MAX) {
        /* Few raters are in the circle, and a branch on that would be mispredicted. */
        uint16_t places[RATERS_WALKED_MAX + 1];
        const float *closeness = taste->closeness.items;
#pragma GCC unroll 4
        for (uint32_t k = 0; k < raters.count; k++) {
            places[found.count] = (uint16_t)k;
            found.count += closeness[raters.others[k]] > 0;
        }
        for (const uint16_t *place = places; place < places + found.count; place++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): set above */
            uint32_t rater = raters.others[*place];
            found.sum += (double)closeness[rater] * (raters.values[*place] - biases[rater]);
            found.weight += closeness[rater];
        }
        return found;
    }
    VEC_EACH (member, &taste->company.members) {
        struct cells rated = matrix_cells(&model->matrix, USERS, member->user);
        uint32_t at = index_of(rated.others, rated.count, item);
        if (at == rated.count) continue;
        found.sum += (double)member->weight * (rated.values[at] - biases[member->user]);
        found.weight += member->weight;
        found.count++;
    }
    return found;
}

static Kith__ScoredItem__Basis plain_basis(bool knows_user, bool knows_item) {
    if (knows_user)
        return knows_item ? KITH__SCORED_ITEM__BASIS__BIASES : KITH__SCORED_ITEM__BASIS__USER_ONLY;
    return knows_item ? KITH__SCORED_ITEM__BASIS__ITEM_ONLY
                      : KITH__SCORED_ITEM__BASIS__OVERALL_MEAN;
}

struct forecast forecast_roughly(const struct model *model, uint32_t user, uint32_t item) {
    const struct matrix *matrix = &model->matrix;
    bool knows_user = matrix_profile(matrix, USERS, user)->count > 0;
    bool knows_item = matrix_profile(matrix, ITEMS, item)->count > 0;
    double baseline = matrix_mean(matrix) +
                      (knows_user ? bias_of(&model->biases, USERS, user) : 0) +
                      (knows_item ? bias_of(&model->biases, ITEMS, item) : 0);
    if (!model->paper)
        return (struct forecast){baseline, baseline, .basis = plain_basis(knows_user, knows_item)};
    double mean = matrix_node_mean(matrix, knows_item ? ITEMS : USERS, knows_item ? item : user);
    return (struct forecast){mean, baseline,
                             .basis = plain_basis(knows_user && !knows_item, knows_item)};
}

static struct forecast forecast_by_paper(const struct taste *taste, uint32_t item) {
    const struct model *model = taste->model;
    struct forecast forecast = forecast_roughly(model, taste->user, item);
    if (!taste->gens) return forecast;
    double value =
        paper_predict(matrix_cells(&model->matrix, ITEMS, item), taste->user, taste->gens,
                      model->paper->dense.count, paper_coldness(model->paper));
    if (isnan(value)) return forecast;
    forecast.value = value;
    forecast.basis = KITH__SCORED_ITEM__BASIS__PAPER;
    forecast.circle_ratings = ask_circle(taste, item).count;
    return forecast;
}

/* All but the value and the terms that need a time. */
static struct forecast gather_terms(const struct taste *taste, uint32_t item) {
    const struct matrix *matrix = &taste->model->matrix;
    uint32_t raters = matrix_profile(matrix, ITEMS, item)->count;
    float item_bias = raters ? bias_of(&taste->model->biases, ITEMS, item) : 0;
    struct forecast forecast = {.baseline = taste->mean + taste->bias + item_bias,
                                .basis = plain_basis(taste->rated.count > 0, raters > 0)};
    float *terms = forecast.terms;
    terms[TERM_CONSTANT] = taste->rated.count && raters ? 1.0F : 0.0F;
    terms[TERM_USER_BIAS] = taste->bias / taste->spread;
    terms[TERM_ITEM_BIAS] = item_bias / taste->spread;
    if (!raters || !taste->rated.count) return forecast;

    struct item_evidence items = forecast_item_evidence(taste, item);
    terms[TERM_ITEMS] = items.residual;
    terms[TERM_SLOPE] = taste->slope * terms[TERM_ITEM_BIAS];
    forecast.similar_items = items.count;
    if (taste->company.members.count) {
        struct circle_evidence circle = ask_circle(taste, item);
        double residuals = circle.sum - circle.weight * (taste->mean + item_bias);
        terms[TERM_CIRCLE] = (float)(residuals / (circle.weight + CIRCLE_PRIOR) / taste->spread);
        forecast.circle_ratings = circle.count;
    }
    if (forecast.circle_ratings || forecast.similar_items)
        forecast.basis = KITH__SCORED_ITEM__BASIS__NEIGHBOURS;
    return forecast;
}

static struct forecast blended(const struct taste *taste, struct forecast forecast, bool timed) {
    forecast.value = forecast.baseline +
                     taste->spread * blend_apply(&taste->model->blend, forecast.terms, timed);
    return forecast;
}

struct forecast forecast_rating(const struct taste *taste, uint32_t item) {
    if (taste->model->paper) return forecast_by_paper(taste, item);
    return blended(taste, gather_terms(taste, item), false);
}

/* A mean of the latest residuals. Each counts `fade` times as much as the one after it, and half
 * as much again for being `span_ms` from now. */
static float recent_residual(const struct taste *taste, int64_t time_ms, float fade,
                             float span_ms) {
    if (taste->user == NAME_NONE) return 0;
    const struct history *history = &taste->model->histories.items[taste->user];
    float sum = 0, total = 1, faded = 1;
    for (uint32_t back = 1; back <= history->count && back <= RECENT_FACTS; back++) {
        struct fact fact = history_fact(history, history->count - back);
        if (!fact_rates(fact)) continue;
        float weight = faded * span_ms / (span_ms + fabsf((float)(time_ms - fact.time_ms)));
        sum += weight * taste->opinions.items[fact.subject].residual;
        total += weight;
        faded *= fade;
    }
    return sum / total;
}

struct forecast forecast_rating_at(const struct taste *taste, uint32_t item, int64_t time_ms) {
    if (taste->model->paper) return forecast_by_paper(taste, item);
    struct forecast forecast = gather_terms(taste, item);
    forecast.terms[TERM_MOMENT] = recent_residual(taste, time_ms, 0.6F, 60e3F);
    forecast.terms[TERM_SESSION] = recent_residual(taste, time_ms, 0.93F, 86400e3F);
    return blended(taste, forecast, true);
}
