#include "recommender/paper.h"

#include <math.h>

void paper_touch(struct paper *paper, uint32_t user) {
    worklist_add(&paper->stale, user);
}

void paper_row(const struct paper *paper, const struct matrix *matrix, uint32_t user,
               uint32_t left_out, float *row) {
    double *sums = NEW_ARRAY(double, paper->dense.count), alpha = paper->alpha;
    bool whole = alpha == floor(alpha);
    struct cells rated = matrix_cells(matrix, USERS, user);
    for (uint32_t k = 0; k < rated.count; k++) {
        if (rated.others[k] == left_out) continue;
        struct cells peers = matrix_cells(matrix, ITEMS, rated.others[k]);
        for (uint32_t p = 0; p < peers.count; p++) {
            double agreement = 5 - 4 * fabs((double)peers.values[p] - rated.values[k]);
            sums[peers.others[p]] +=
                whole ? __builtin_powi(agreement, (int)alpha) : pow(agreement, alpha);
        }
    }
    sums[user] = 0;
    for (uint32_t other = 0; other < paper->dense.count; other++) row[other] = (float)sums[other];
    free(sums);
}

struct update {
    struct paper *paper;
    const struct matrix *matrix;
    float *weights;
    VEC(uint32_t) users;
};

static void update_row(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct update *update = argument;
    uint32_t user = update->users.items[index];
    paper_row(update->paper, update->matrix, user, NAME_NONE,
              update->weights + (size_t)user * update->paper->dense.count);
}

/* Every row is written anew. */
static void make_room(struct paper *paper, uint32_t users) {
    free((void *)paper->dense.weights);
    size_t count = users + (paper->dense.count ? users / 32 + DENSE_BATCH : 0);
    paper->dense = (struct dense){(uint32_t)count, NEW_ARRAY(float, count *count)};
    for (uint32_t user = 0; user < users; user++) paper_touch(paper, user);
}

static void total_weights(struct paper *paper) {
    size_t count = paper->dense.count, edges = 0;
    paper->weight_sum = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            paper->weight_sum += paper->dense.weights[a * count + b];
            edges += paper->dense.weights[a * count + b] > 0;
        }
    }
    paper->edges = (double)edges;
}

void paper_update(struct paper *paper, const struct matrix *matrix, struct workers *workers) {
    uint32_t users = matrix_size(matrix, USERS);
    if (users > paper->dense.count) make_room(paper, users);
    if (worklist_count(&paper->stale) == 0) return;

    struct update update = {paper, matrix, .weights = (float *)paper->dense.weights};
    while (worklist_count(&paper->stale))
        VEC_PUSH(&update.users, (uint32_t)worklist_take(&paper->stale));
    workers_for(workers, update.users.count, update_row, &update);
    size_t count = paper->dense.count;
    VEC_EACH (user, &update.users)
        for (size_t other = 0; other < users; other++)
            update.weights[other * count + *user] = update.weights[*user * count + other];
    VEC_FREE(&update.users);
    total_weights(paper);
}

void paper_free(struct paper *paper) {
    free((void *)paper->dense.weights);
    worklist_free(&paper->stale);
}

double paper_predict(struct cells raters, uint32_t user, const double *gens, uint32_t count,
                     double coldness) {
    /* Measuring from the closest rater keeps every exp() from being zero. */
    double closest = INFINITY, sum = 0, total = 0;
    for (uint32_t k = 0; k < raters.count; k++)
        if (raters.others[k] != user && raters.others[k] < count)
            closest = fmin(closest, gens[raters.others[k]]);
    for (uint32_t k = 0; k < raters.count; k++) {
        uint32_t rater = raters.others[k];
        if (rater == user || rater >= count || isinf(gens[rater])) continue;
        double weight = exp(-coldness * (gens[rater] - closest));
        sum += weight * raters.values[k];
        total += weight;
    }
    return total > 0 ? sum / total : NAN;
}
