#include "recommender/blend.h"

#include <math.h>

/* Fitted to validation splits of four public data sets; docs/recommender.md says which. */
static const double timeless_start[TERMS] = {
    [TERM_CONSTANT] = -0.02, [TERM_USER_BIAS] = -0.02, [TERM_ITEM_BIAS] = -0.05,
    [TERM_ITEMS] = 1.2,      [TERM_CIRCLE] = 0.5,      [TERM_SLOPE] = 0.5,
};
static const double timed_start[TERMS] = {
    [TERM_CONSTANT] = -0.02, [TERM_USER_BIAS] = -0.06, [TERM_ITEM_BIAS] = -0.1,
    [TERM_ITEMS] = 1,        [TERM_CIRCLE] = 0.45,     [TERM_SLOPE] = 0.4,
    [TERM_MOMENT] = 0.35,    [TERM_SESSION] = 0.35,
};

/* The start counts as this many ratings. */
enum { START_RATINGS = 1000 };

void blend_init(struct blend *blend, uint32_t partitions) {
    *blend = (struct blend){NEW_ARRAY(struct blend_sums, partitions), .partitions = partitions};
    blend_solve(blend);
}

void blend_free(struct blend *blend) {
    free(blend->sums);
}

double blend_apply(const struct blend *blend, const float terms[TERMS], bool timed) {
    const double *coefficients = timed ? blend->timed : blend->timeless;
    double sum = 0;
    for (int i = 0; i < (timed ? TERMS : TIMELESS_TERMS); i++) sum += coefficients[i] * terms[i];
    return sum;
}

void blend_learn(struct blend_sums *sums, const float terms[TERMS], double outcome) {
    for (int i = 0; i < TERMS; i++) {
        for (int j = 0; j < TERMS; j++) sums->products[i][j] += (double)terms[i] * terms[j];
        sums->products[i][TERMS] += terms[i] * outcome;
    }
}

/* Ridge regression towards `start`, on the first `count` terms. The system is positive definite,
 * so elimination needs no pivoting. */
static void solve(struct blend_sums total, int count, const double *start, double *coefficients) {
    double(*rows)[TERMS + 1] = total.products;
    double ratings = rows[TERM_CONSTANT][TERM_CONSTANT];
    for (int i = 0; i < count; i++) {
        double pull = START_RATINGS * (rows[i][i] / (ratings + 1) + 0.01);
        rows[i][i] += pull;
        rows[i][TERMS] += pull * start[i];
    }
    for (int i = 0; i < count; i++) {
        for (int other = 0; other < count; other++) {
            double factor = other == i ? 0 : rows[other][i] / rows[i][i];
            for (int j = i; j <= TERMS; j++) rows[other][j] -= factor * rows[i][j];
        }
    }
    for (int i = 0; i < count; i++) coefficients[i] = rows[i][TERMS] / rows[i][i];
}

void blend_solve(struct blend *blend) {
    struct blend_sums total = {0};
    for (uint32_t partition = 0; partition < blend->partitions; partition++)
        for (int i = 0; i < TERMS; i++)
            for (int j = 0; j <= TERMS; j++)
                total.products[i][j] += blend->sums[partition].products[i][j];
    solve(total, TIMELESS_TERMS, timeless_start, blend->timeless);
    solve(total, TERMS, timed_start, blend->timed);
}

Kith__BlendSums blend_sums_row(struct blend_sums *sums) {
    Kith__BlendSums row = KITH__BLEND_SUMS__INIT;
    row.products = sums->products[0];
    row.n_products = sizeof sums->products / sizeof(double);
    row.ratings = sums->ratings;
    row.squared_errors = sums->squared_errors;
    row.absolute_errors = sums->absolute_errors;
    row.n_squared_errors = row.n_absolute_errors = PREDICTORS;
    return row;
}

/* Sums that another release kept for other terms are of no use, so learning starts again. */
static void load_if_alike(void *to, size_t size, const double *from, size_t count) {
    if (count * sizeof *from == size) memcpy(to, from, size);
}

void blend_sums_load(struct blend_sums *sums, const Kith__BlendSums *row) {
    *sums = (struct blend_sums){0};
    if (!row) return;
    sums->ratings = row->ratings;
    load_if_alike(sums->products, sizeof sums->products, row->products, row->n_products);
    load_if_alike(sums->squared_errors, sizeof sums->squared_errors, row->squared_errors,
                  row->n_squared_errors);
    load_if_alike(sums->absolute_errors, sizeof sums->absolute_errors, row->absolute_errors,
                  row->n_absolute_errors);
}
