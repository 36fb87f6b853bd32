#include "gen/balance.h"

#include "gen/rows.h"

struct balance balance_of_row(const struct level *levels, uint32_t node, const uint32_t *neighbours,
                              const double *weights, uint32_t degree) {
    struct balance sum = {0};
    struct level own = levels[node];
    for (uint32_t i = 0; i < degree; i++) {
        struct balance arc = balance_of_arc(weights[i], own, levels[neighbours[i]]);
        sum.residual += arc.residual;
        sum.slack += arc.slack;
        sum.doubt += arc.doubt;
    }
    /* Each addition is off by at most half an epsilon of all the terms' sizes together. */
    sum.doubt *= 1 + degree * (DBL_EPSILON / ARC_ROUNDING);
    return sum;
}

double balance_worst_strain(const struct rows *rows, uint32_t root, const struct level *levels,
                            double *residuals) {
    double worst = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (row == root) continue;
        size_t start = rows->starts[row];
        struct balance balance = balance_of_row(levels, row, rows->neighbours + start,
                                                rows->weights + start, rows_degree(rows, row));
        double strain = levels[row].high > 0 ? balance_strain(balance) : INFINITY;
        worst = strain > worst ? strain : worst;
        if (residuals) residuals[row] = balance.residual;
    }
    return worst;
}
