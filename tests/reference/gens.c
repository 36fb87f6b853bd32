#include "reference/gens.h"

#include <math.h>

#include "base/check.h"

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

struct band {
    size_t count, reach;
    quad *entries;
};

static quad *entry(const struct band *band, size_t row, size_t column) {
    return &band->entries[row * (2 * band->reach + 1) + band->reach + column - row];
}

/* Gaussian elimination with no pivoting, which a diagonally dominant matrix does not need. */
static void band_solve(const struct band *band, quad *values) {
    for (size_t k = 0; k < band->count; k++) {
        size_t end = k + band->reach < band->count ? k + band->reach + 1 : band->count;
        for (size_t row = k + 1; row < end; row++) {
            if (*entry(band, row, k) == 0) continue;
            quad factor = *entry(band, row, k) / *entry(band, k, k);
            for (size_t i = k + 1; i < end; i++)
                *entry(band, row, i) -= factor * *entry(band, k, i);
            values[row] -= factor * values[k];
        }
    }
    for (size_t k = band->count; k-- > 0;) {
        for (size_t i = k + 1; i < band->count && i <= k + band->reach; i++)
            values[k] -= *entry(band, k, i) * values[i];
        values[k] /= *entry(band, k, k);
    }
}

/* One step of Newton's method on 1/E. Returns the largest relative change. */
static double newton_step(const struct graph *graph, uint32_t root, struct band band, quad *x) {
    band.entries = NEW_ARRAY(quad, band.count * (2 * band.reach + 1));
    quad *step = NEW_ARRAY(quad, band.count);
    for (uint32_t j = 0; j < band.count; j++) {
        const struct graph_node *node = graph_node(graph, j);
        if (j == root || x[j] == 0) *entry(&band, j, j) = 1;
        for (uint32_t i = 0; j != root && x[j] > 0 && i < node->degree; i++) {
            uint32_t l = node->neighbours[i];
            quad w = node->weights[i], gen = l == root ? 0 : 1 / x[l];
            step[j] += w / (gen + 1 / w) - w * x[j];
            *entry(&band, j, j) += w;
            if (l != root) *entry(&band, j, l) = -w * gen * gen / ((gen + 1 / w) * (gen + 1 / w));
        }
    }
    band_solve(&band, step);
    double largest = 0;
    for (size_t j = 0; j < band.count; j++) {
        if (x[j] > 0) largest = fmax(largest, fabs((double)(step[j] / x[j])));
        x[j] += step[j];
    }
    free(step);
    free(band.entries);
    return largest;
}

double *reference_gens(const struct graph *graph, uint32_t root) {
    struct band band = {.count = graph->nodes.count};
    quad *x = NEW_ARRAY(quad, band.count);
    /* No 1/E exceeds the root's strength, and from above the method cannot fail. */
    x[root] = 1e-300;
    for (uint32_t i = 0; i < graph_node(graph, root)->degree; i++)
        x[root] += graph_node(graph, root)->weights[i];
    VEC(uint32_t) stack = {0};
    VEC_PUSH(&stack, root);
    while (stack.count > 0) {
        uint32_t j = stack.items[--stack.count];
        for (uint32_t i = 0; i < graph_node(graph, j)->degree; i++) {
            uint32_t l = graph_node(graph, j)->neighbours[i];
            if (j != root && l != root && l > j + band.reach) band.reach = l - j;
            if (x[l] == 0) VEC_PUSH(&stack, l);
            x[l] = x[root];
        }
    }
    /* Convergence is quadratic, so the error after a step is about the square of its size. */
    for (int steps = 0; newton_step(graph, root, band, x) > 1e-10; steps++) INVARIANT(steps < 300);
    double *gens = NEW_ARRAY(double, band.count);
    for (size_t j = 0; j < band.count; j++) gens[j] = x[j] > 0 ? (double)(1 / x[j]) : INFINITY;
    gens[root] = 0;
    VEC_FREE(&stack);
    free(x);
    return gens;
}

double reference_error(const double *gens, const double *truth, size_t count) {
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        double error = gens[i] == truth[i] ? 0 : fabs(gens[i] - truth[i]) / truth[i];
        if (!(error <= worst)) worst = isnan(error) ? INFINITY : error;
    }
    return worst;
}

struct jacobi jacobi_open(const struct graph *graph) {
    uint32_t count = graph_node_count(graph);
    struct jacobi jacobi = {count,
                            NEW_ARRAY(size_t, count + 1),
                            NEW_ARRAY(uint32_t, graph->arcs),
                            NEW_ARRAY(double, graph->arcs),
                            NEW_ARRAY(double, count),
                            NEW_ARRAY(double, count),
                            NEW_ARRAY(double, count)};
    size_t at = 0;
    for (uint32_t j = 0; j < count; j++) {
        const struct graph_node *node = graph_node(graph, j);
        for (uint32_t i = 0; i < node->degree; i++, at++) {
            jacobi.neighbours[at] = node->neighbours[i];
            jacobi.weights[at] = node->weights[i];
            jacobi.strengths[j] += node->weights[i];
        }
        jacobi.starts[j + 1] = at;
    }
    return jacobi;
}

void jacobi_close(struct jacobi *jacobi) {
    free(jacobi->starts);
    free(jacobi->neighbours);
    free(jacobi->weights);
    free(jacobi->strengths);
    free(jacobi->gens);
    free(jacobi->next);
}

void jacobi_start(struct jacobi *jacobi, uint32_t root) {
    for (uint32_t j = 0; j < jacobi->count; j++) jacobi->gens[j] = j != root;
}

void jacobi_sweep(struct jacobi *jacobi, uint32_t root) {
    double *gens = jacobi->gens, *next = jacobi->next;
    for (uint32_t j = 0; j < jacobi->count; j++) {
        double sum = 0;
        for (size_t at = jacobi->starts[j]; at < jacobi->starts[j + 1]; at++) {
            double w = jacobi->weights[at];
            sum += w * w / (w * gens[jacobi->neighbours[at]] + 1);
        }
        next[j] = jacobi->strengths[j] / sum;
    }
    next[root] = 0;
    jacobi->gens = next;
    jacobi->next = gens;
}
