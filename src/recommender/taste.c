#include "recommender/taste.h"

#include "recommender/similarity.h"

/* With --model paper, users with less than this share of the closest one's weight do not vote. */
#define BOLTZMANN_SHARE_MIN 1e-6

/* Makes a table by node long enough, with zeros. */
#define VEC_COVER(vec, total)                                                                      \
    do {                                                                                           \
        VEC_RESERVE(vec, total);                                                                   \
        memset((vec)->items + (vec)->count, 0, ((total) - (vec)->count) * sizeof *(vec)->items);   \
        (vec)->count = (total);                                                                    \
    } while (0)

struct taste *taste_open(const struct model *model) {
    struct taste *taste = NEW(struct taste);
    taste->model = model;
    taste->finder = circle_finder_open();
    return taste;
}

void taste_close(struct taste *taste) {
    VEC_FREE(&taste->rated);
    VEC_FREE(&taste->opinions);
    VEC_FREE(&taste->company.members);
    VEC_FREE(&taste->closeness);
    VEC_FREE(&taste->solved_users);
    VEC_FREE(&taste->solved_gens);
    circle_finder_close(taste->finder);
    accumulator_free(&taste->totals);
    best_free(&taste->best);
    best_free(&taste->shortlist);
    map_free(&taste->barred);
    VEC_FREE(&taste->picks);
    free(taste);
}

static void forget_last(struct taste *taste) {
    VEC_EACH (item, &taste->rated) taste->opinions.items[*item] = (struct opinion){0};
    VEC_EACH (member, &taste->company.members) taste->closeness.items[member->user] = 0;
    taste->rated.count = taste->company.members.count = 0;
    taste->company.source = KITH__SUPPORT__SOURCE__EVERYONE;
    taste->gens = NULL;
    VEC_COVER(&taste->opinions, matrix_size(&taste->model->matrix, ITEMS));
    VEC_COVER(&taste->closeness, matrix_size(&taste->model->matrix, USERS));
}

static void take_ratings(struct taste *taste, uint32_t user, struct cells ratings) {
    forget_last(taste);
    const float *item_biases = taste->model->biases.values[ITEMS].items;
    taste->user = user;
    taste->mean = matrix_mean(&taste->model->matrix);
    taste->spread = matrix_spread(&taste->model->matrix);
    taste->bias = bias_of_cells(ratings, taste->mean, item_biases);

    VEC_RESERVE(&taste->rated, ratings.count);
    taste->rated.count = ratings.count;
    float level = taste->mean + taste->bias, per_spread = 1 / taste->spread;
    double along = 0, squares = 0;
    for (uint32_t k = 0; k < ratings.count; k++) {
        uint32_t item = taste->rated.items[k] = ratings.others[k];
        float residual = (ratings.values[k] - level - item_biases[item]) * per_spread;
        float item_bias = item_biases[item] * per_spread;
        taste->opinions.items[item] = (struct opinion){residual, 1, ratings.values[k]};
        along += residual * item_bias;
        squares += item_bias * item_bias;
    }
    taste->slope = (float)(along / (squares + SLOPE_PRIOR));
}

/* Rows are recomputed after the ratings change, so they can name a user who has just gone. */
static void add_member(struct taste *taste, uint32_t user, double weight, double gen) {
    if (matrix_profile(&taste->model->matrix, USERS, user)->count)
        VEC_PUSH(&taste->company.members, (struct member){user, (float)weight, gen});
}

static void lay_out_company(struct taste *taste) {
    VEC_EACH (member, &taste->company.members)
        taste->closeness.items[member->user] = member->weight;
}

static void finish_company(struct taste *taste, Kith__Support__Source source) {
    double total = 0;
    VEC_EACH (member, &taste->company.members) total += member->weight;
    VEC_EACH (member, &taste->company.members) member->weight = (float)(member->weight / total);
    if (taste->company.members.count) taste->company.source = source;
    lay_out_company(taste);
}

static void find_circle(struct taste *taste) {
    struct circle circle =
        circle_find(taste->finder, &taste->model->weights.graph, taste->user, CIRCLE_SIZE);
    for (size_t k = 0; k < circle.count; k++) {
        double gen = circle.members[k].gen, weight = 1 / gen - 1 / circle.outside_gen;
        if (weight * gen > TIED_SHARE) add_member(taste, circle.members[k].node, weight, gen);
    }
    finish_company(taste, KITH__SUPPORT__SOURCE__CIRCLE);
}

static void find_similar_users(struct taste *taste, struct cells ratings) {
    const struct model *model = taste->model;
    similarity_row(&model->matrix, &model->biases, USERS, taste->user, ratings, CIRCLE_SIZE + 1,
                   &taste->totals, &taste->best);
    const struct scored *similar = taste->best.kept.items;
    size_t count = taste->best.kept.count;
    /* If all are equally similar, none may be left with no weight. */
    bool tapers = count > CIRCLE_SIZE && similar[0].score > similar[CIRCLE_SIZE].score;
    float outside = tapers ? similar[CIRCLE_SIZE].score : 0;
    for (size_t k = 0; k < count && k < CIRCLE_SIZE && similar[k].score > outside; k++)
        add_member(taste, similar[k].node, similar[k].score - outside, NAN);
    finish_company(taste, KITH__SUPPORT__SOURCE__SIMILAR_USERS);
}

void taste_expect(struct taste *taste, const uint32_t *users, size_t count) {
    const struct paper *paper = taste->model->paper;
    if (!paper) return;
    INVARIANT(count <= DENSE_BATCH);
    struct dense_query queries[DENSE_BATCH];
    VEC_RESERVE(&taste->solved_gens, count * paper->dense.count);
    taste->solved_users.count = 0;
    for (size_t k = 0; k < count; k++) {
        if (users[k] >= paper->dense.count) continue;
        size_t slot = taste->solved_users.count;
        queries[slot] = (struct dense_query){users[k], .gens = taste->solved_gens.items +
                                                               slot * paper->dense.count};
        VEC_PUSH(&taste->solved_users, users[k]);
    }
    /* Where rounding keeps the bound from being proven, the GENs are still the best to be had. */
    dense_solve(&paper->dense, queries, taste->solved_users.count, PAPER_TOLERANCE, &workers_alone);
}

/* Each solution is used once, so that none outlives a change of the model. */
static const double *take_gens(struct taste *taste) {
    uint32_t count = (uint32_t)taste->solved_users.count;
    uint32_t slot = index_of(taste->solved_users.items, count, taste->user);
    if (slot == count) {
        taste_expect(taste, &taste->user, 1);
        slot = 0;
    }
    taste->solved_users.items[slot] = NAME_NONE;
    return taste->solved_gens.items + (size_t)slot * taste->model->paper->dense.count;
}

static void find_boltzmann_company(struct taste *taste) {
    const struct model *model = taste->model;
    if (taste->user >= model->paper->dense.count) return;
    const double *gens = taste->gens = take_gens(taste);
    uint32_t users = matrix_size(&model->matrix, USERS);
    if (users > model->paper->dense.count) users = model->paper->dense.count;
    best_start(&taste->best, &model->matrix.sides[USERS].names, users, 0);
    for (uint32_t user = 0; user < users; user++)
        if (user != taste->user && isfinite(gens[user]))
            best_offer(&taste->best, user, (float)(1 / gens[user]));
    best_sort(&taste->best);
    VEC_EACH (close, &taste->best.kept) {
        double gen = gens[close->node], closest = gens[taste->best.kept.items[0].node];
        double weight = exp(-paper_coldness(model->paper) * fmax(gen - closest, 0));
        add_member(taste, close->node, weight < BOLTZMANN_SHARE_MIN ? 0 : weight, gen);
    }
    finish_company(taste, KITH__SUPPORT__SOURCE__CIRCLE);
}

void taste_focus(struct taste *taste, uint32_t user) {
    struct cells ratings = matrix_cells(&taste->model->matrix, USERS, user);
    take_ratings(taste, user, ratings);
    if (ratings.count == 0) return;
    if (taste->model->paper) {
        find_boltzmann_company(taste);
        return;
    }
    if (!taste->model->without_gens) find_circle(taste);
    if (taste->company.members.count == 0) find_similar_users(taste, ratings);
}

void taste_focus_with(struct taste *taste, uint32_t user, const struct company *company) {
    take_ratings(taste, user, matrix_cells(&taste->model->matrix, USERS, user));
    company_copy(&taste->company, company);
    lay_out_company(taste);
}

void taste_focus_guest(struct taste *taste, struct cells ratings) {
    take_ratings(taste, NAME_NONE, ratings);
    find_similar_users(taste, ratings);
}

void company_copy(struct company *to, const struct company *from) {
    to->source = from->source;
    to->members.count = from->members.count;
    if (!from->members.count) return;
    VEC_RESERVE(&to->members, from->members.count);
    memcpy(to->members.items, from->members.items, from->members.count * sizeof(struct member));
}
