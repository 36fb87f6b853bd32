#include "recommender/biases.h"

#include <math.h>

void biases_add_node(struct biases *biases, enum axis axis) {
    VEC_PUSH(&biases->values[axis], 0);
    VEC_PUSH(&biases->drafts[axis], 0);
    VEC_PUSH(&biases->inverse_lengths[axis],
             1 / sqrtf(axis == USERS ? USER_LENGTH_PRIOR : ITEM_LENGTH_PRIOR));
}

float bias_of_cells(struct cells cells, float mean, const float *other_biases) {
    double sum = 0;
    for (uint32_t k = 0; k < cells.count; k++)
        sum += cells.values[k] - (other_biases ? other_biases[cells.others[k]] : 0);
    return (float)((sum - (double)mean * cells.count) / ((double)cells.count + BIAS_PRIOR));
}

static void measure_item(struct biases *biases, const struct matrix *matrix, uint32_t item) {
    struct cells cells = matrix_cells(matrix, ITEMS, item);
    float level = matrix_mean(matrix) + biases->values[ITEMS].items[item];
    double squares = 0, spread = matrix_spread(matrix);
    for (uint32_t k = 0; k < cells.count; k++) {
        double residual = cells.values[k] - level - biases->values[USERS].items[cells.others[k]];
        squares += residual * residual;
    }
    biases->inverse_lengths[ITEMS].items[item] =
        (float)(1 / sqrt(squares / (spread * spread) + ITEM_LENGTH_PRIOR));
}

static void measure_user(struct biases *biases, uint32_t user, uint32_t ratings) {
    biases->inverse_lengths[USERS].items[user] = 1 / sqrtf((float)ratings + USER_LENGTH_PRIOR);
}

void biases_pass(struct biases *biases, const struct matrix *matrix, int pass, uint32_t node) {
    if (pass == 2 * BIAS_ROUNDS) {
        measure_item(biases, matrix, node);
        return;
    }
    enum axis axis = bias_pass_axis(pass);
    struct cells cells = matrix_cells(matrix, axis, node);
    float bias =
        bias_of_cells(cells, matrix_mean(matrix), pass ? biases->drafts[across(axis)].items : NULL);
    biases->drafts[axis].items[node] = bias;
    if (pass / 2 < BIAS_ROUNDS - 1) return;
    biases->values[axis].items[node] = bias;
    if (axis == USERS) measure_user(biases, node, cells.count);
}

void biases_nudge(struct biases *biases, const struct matrix *matrix, uint32_t user, uint32_t item,
                  float value) {
    float *of_user = &biases->values[USERS].items[user];
    float *of_item = &biases->values[ITEMS].items[item];
    uint32_t user_ratings = matrix_profile(matrix, USERS, user)->count;
    float residual = value - matrix_mean(matrix) - *of_user - *of_item;
    *of_user += residual / ((float)user_ratings + BIAS_PRIOR);
    *of_item += residual / ((float)matrix_profile(matrix, ITEMS, item)->count + BIAS_PRIOR);

    measure_user(biases, user, user_ratings);
    float *inverse = &biases->inverse_lengths[ITEMS].items[item];
    float added = *inverse * residual / matrix_spread(matrix);
    *inverse /= sqrtf(1 + added * added);
}

void biases_free(struct biases *biases) {
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        VEC_FREE(&biases->values[axis]);
        VEC_FREE(&biases->drafts[axis]);
        VEC_FREE(&biases->inverse_lengths[axis]);
    }
}
