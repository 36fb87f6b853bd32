#include "cli/evaluation/leave_one_out.h"

#include "base/sort.h"

/* The last place is for --beta itself. */
static const double betas[] = {0, 0.25, 0.5, 1, 2, 4, 8};
static const uint32_t n_mins[] = {1, 30, 50, 100, 200};
enum { BETAS = COUNT_OF(betas), OWN_BETA = BETAS };

struct tested_user {
    uint32_t user, predicted;
    double squared_errors[BETAS + 1], absolute_error;
};

struct experiment {
    const struct model *model;
    VEC(struct tested_user) tested;
};

/* The mean weight of an edge, when the user's row is replaced by `row`. */
static double mean_weight_with(const struct paper *paper, uint32_t user, const float *row) {
    const float *old = paper->dense.weights + (size_t)user * paper->dense.count;
    double sum = paper->weight_sum, edges = paper->edges;
    for (uint32_t other = 0; other < paper->dense.count; other++) {
        sum += (double)row[other] - old[other];
        edges += (row[other] > 0) - (old[other] > 0);
    }
    return edges > 0 ? sum / edges : 0;
}

static void predict_left_out(const struct model *model, const struct dense_query *query,
                             uint32_t item, float value, struct tested_user *tested) {
    const struct matrix *matrix = &model->matrix;
    double mean_weight = mean_weight_with(model->paper, query->root, query->root_weights);
    for (int b = 0; b <= OWN_BETA; b++) {
        double beta = b == OWN_BETA ? model->paper->beta : betas[b];
        double predicted =
            paper_predict(matrix_cells(matrix, ITEMS, item), query->root, query->gens,
                          model->paper->dense.count, beta * mean_weight);
        if (isnan(predicted)) return;
        double error = matrix_rating(matrix, predicted) - matrix_rating(matrix, value);
        tested->squared_errors[b] += error * error;
        if (b == OWN_BETA) tested->absolute_error += fabs(error);
    }
    tested->predicted++;
}

static void test_user(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct experiment *experiment = argument;
    const struct model *model = experiment->model;
    const struct dense *dense = &model->paper->dense;
    struct tested_user *tested = &experiment->tested.items[index];
    size_t size = dense->count;
    double *whole = NEW_ARRAY(double, size), *gens = NEW_ARRAY(double, DENSE_BATCH *size);
    float *rows = NEW_ARRAY(float, DENSE_BATCH *size);
    dense_solve(dense, &(struct dense_query){tested->user, .gens = whole}, 1, PAPER_TOLERANCE,
                &workers_alone);

    struct cells rated = matrix_cells(&model->matrix, USERS, tested->user);
    for (uint32_t first = 0; first < rated.count; first += DENSE_BATCH) {
        size_t count = rated.count - first < DENSE_BATCH ? rated.count - first : DENSE_BATCH;
        struct dense_query queries[DENSE_BATCH];
        for (size_t k = 0; k < count; k++) {
            paper_row(model->paper, &model->matrix, tested->user, rated.others[first + k],
                      rows + k * size);
            memcpy(gens + k * size, whole, size * sizeof *whole);
            queries[k] =
                (struct dense_query){tested->user, rows + k * size, gens + k * size, .warm = true};
        }
        dense_solve(dense, queries, count, PAPER_TOLERANCE, &workers_alone);
        for (size_t k = 0; k < count; k++)
            predict_left_out(model, &queries[k], rated.others[first + k], rated.values[first + k],
                             tested);
    }
    free(whole);
    free(gens);
    free(rows);
}

static void choose_users(struct experiment *experiment, size_t sample, uint64_t seed) {
    const struct matrix *matrix = &experiment->model->matrix;
    keyed_list order = {0};
    for (uint32_t user = 0; user < matrix_size(matrix, USERS); user++)
        if (matrix_profile(matrix, USERS, user)->count)
            VEC_PUSH(&order, (struct keyed){
                                 hash_bytes(bytes_of(matrix_id(matrix, USERS, user)), seed), user});
    keyed_sort(&order);
    for (size_t k = 0; k < order.count && k < sample; k++)
        VEC_PUSH(&experiment->tested, (struct tested_user){.user = (uint32_t)order.items[k].value});
    VEC_FREE(&order);
}

static Kith__PaperPoint point_at(const struct experiment *experiment, uint32_t n_min, int b) {
    Kith__PaperPoint point = KITH__PAPER_POINT__INIT;
    point.beta = betas[b];
    point.n_min = n_min;
    double sum = 0, unweighted = 0;
    VEC_EACH (tested, &experiment->tested) {
        uint32_t ratings = matrix_profile(&experiment->model->matrix, USERS, tested->user)->count;
        if (ratings < n_min || !tested->predicted) continue;
        point.users++;
        sum += sqrt(tested->squared_errors[b] / tested->predicted);
        unweighted += sqrt(tested->squared_errors[0] / tested->predicted);
    }
    point.rho = point.users ? sum / point.users : NAN;
    point.kappa = unweighted > 0 ? 1 - sum / unweighted : NAN;
    return point;
}

Kith__PaperEvaluation *leave_one_out(const struct model *model, size_t sample, uint64_t seed,
                                     struct workers *workers, struct arena *arena) {
    struct experiment experiment = {.model = model};
    choose_users(&experiment, sample, seed);
    workers_for(workers, experiment.tested.count, test_user, &experiment);

    Kith__PaperEvaluation *result = ARENA_ARRAY(arena, Kith__PaperEvaluation, 1);
    kith__paper_evaluation__init(result);
    result->alpha = model->paper->alpha;
    result->users = model->matrix.sides[USERS].active;
    result->tested_users = (uint32_t)experiment.tested.count;
    double squared = 0, absolute = 0;
    VEC_EACH (tested, &experiment.tested) {
        result->ratings += tested->predicted;
        squared += tested->squared_errors[OWN_BETA];
        absolute += tested->absolute_error;
    }
    result->rmse = result->ratings ? sqrt(squared / (double)result->ratings) : NAN;
    result->mae = result->ratings ? absolute / (double)result->ratings : NAN;

    result->points = ARENA_ARRAY(arena, Kith__PaperPoint *, COUNT_OF(n_mins) * BETAS);
    for (size_t n = 0; n < COUNT_OF(n_mins); n++) {
        for (int b = 0; b < BETAS; b++) {
            Kith__PaperPoint *point = ARENA_ARRAY(arena, Kith__PaperPoint, 1);
            *point = point_at(&experiment, n_mins[n], b);
            if (point->users) result->points[result->n_points++] = point;
        }
    }
    VEC_FREE(&experiment.tested);
    return result;
}
