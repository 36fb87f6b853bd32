#include "recommender/similarity.h"

#include <float.h>
#include <math.h>

#include "recommender/terms.h"

void similarity_row(const struct matrix *matrix, const struct biases *biases, enum axis axis,
                    uint32_t node, struct cells cells, size_t wanted, struct accumulator *totals,
                    struct best *best) {
    best_start(best, &matrix->sides[axis].names, wanted, FLT_MIN);
    if (cells.count == 0) return;
    struct cells sample = cells_sample(cells);
    float mean = matrix_mean(matrix), spread = matrix_spread(matrix);
    int32_t terms[SAMPLE_SIZE];
    accumulator_start(totals, matrix_size(matrix, axis));
    for (uint32_t k = 0; k < sample.count; k++) {
        if (k + 2 < sample.count)
            cells_prefetch(matrix_cells(matrix, across(axis), sample.others[k + 2]));
        struct cells peers = cells_sample(matrix_cells(matrix, across(axis), sample.others[k]));
        if (axis == USERS) {
            terms_of_agreement(peers, sample.values[k], terms);
        } else {
            float level = mean + bias_of(biases, USERS, sample.others[k]);
            float residual = sample.values[k] - level - bias_of(biases, ITEMS, node);
            terms_of_product(peers, biases->values[ITEMS].items, level,
                             residual * PRODUCT_STEPS / (spread * spread), terms);
        }
        accumulator_add(totals, peers, terms);
    }
    if (node != NAME_NONE) totals->sums[node] = 0;
    accumulator_collect(totals, biases->inverse_lengths[axis].items, best);
    best_sort(best);

    float factor = axis == USERS
                       ? 1 / (sqrtf((float)cells.count + USER_LENGTH_PRIOR) * AGREEMENT_STEPS)
                       : biases->inverse_lengths[ITEMS].items[node] / PRODUCT_STEPS;
    factor *= (float)cells.count / (float)sample.count;
    VEC_EACH (kept, &best->kept) kept->score *= factor;
}

size_t similarity_cost(const struct matrix *matrix, enum axis axis, uint32_t node) {
    enum { PER_PEER_LIST = 32, PER_ROW = 16000 };
    struct cells sample = cells_sample(matrix_cells(matrix, axis, node));
    size_t visits = 0, nodes = matrix_size(matrix, axis);
    for (uint32_t k = 0; k < sample.count; k++)
        visits += cells_sample(matrix_cells(matrix, across(axis), sample.others[k])).count +
                  PER_PEER_LIST;
    return visits + (visits < nodes ? visits : nodes) + PER_ROW;
}
