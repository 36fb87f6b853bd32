#include "gen/gmres.h"

#include <math.h>

#include "base/memory.h"

static double dot(const double *a, const double *b, size_t size) {
    enum { SUMS = 8 }; /* independent ones, so that the additions overlap */
    double sums[SUMS] = {0}, sum = 0;
    size_t at = 0;
    for (; at + SUMS <= size; at += SUMS)
        for (size_t i = 0; i < SUMS; i++) sums[i] += a[at + i] * b[at + i];
    for (; at < size; at++) sum += a[at] * b[at];
    for (size_t i = 0; i < SUMS; i++) sum += sums[i];
    return sum;
}

static void add_multiple(double *to, double factor, const double *from, size_t size) {
    for (size_t i = 0; i < size; i++) to[i] += factor * from[i];
}

/* Returns the length that it had. */
static double normalise(double *vector, size_t size) {
    double length = sqrt(dot(vector, vector, size)), scale = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < size; i++) vector[i] *= scale;
    return length;
}

double *gmres_input(struct gmres *gmres) {
    double **vector = &gmres->basis[gmres->started ? gmres->steps + 1 : 0];
    if (!*vector) *vector = NEW_ARRAY(double, gmres->size);
    return *vector;
}

const double *gmres_direction(const struct gmres *gmres) {
    return gmres->basis[gmres->steps];
}

double gmres_take(struct gmres *gmres) {
    double *vector = gmres_input(gmres);
    if (!gmres->started) {
        gmres->started = true;
        gmres->target[0] = gmres->first_norm = normalise(vector, gmres->size);
        return gmres->first_norm > 0;
    }
    size_t step = gmres->steps++;
    double *column = gmres->columns[step];
    for (size_t i = 0; i <= step; i++) {
        column[i] = dot(vector, gmres->basis[i], gmres->size);
        add_multiple(vector, -column[i], gmres->basis[i], gmres->size);
    }
    for (size_t i = 0; i < step; i++) {
        double upper = column[i], lower = column[i + 1];
        column[i] = gmres->cosines[i] * upper + gmres->sines[i] * lower;
        column[i + 1] = gmres->cosines[i] * lower - gmres->sines[i] * upper;
    }
    double rest = normalise(vector, gmres->size), diagonal = hypot(column[step], rest);
    gmres->cosines[step] = column[step] / diagonal;
    gmres->sines[step] = rest / diagonal;
    column[step] = diagonal;
    gmres->target[step + 1] = -gmres->sines[step] * gmres->target[step];
    gmres->target[step] *= gmres->cosines[step];
    return fabs(gmres->target[step + 1]) / gmres->first_norm;
}

void gmres_finish(struct gmres *gmres, double *z) {
    memset(z, 0, gmres->size * sizeof *z);
    for (size_t step = gmres->steps; step-- > 0;) {
        double factor = gmres->target[step] / gmres->columns[step][step];
        add_multiple(gmres->target, -factor, gmres->columns[step], step);
        add_multiple(z, factor, gmres->basis[step], gmres->size);
    }
    gmres->steps = 0;
    gmres->started = false;
}

void gmres_free(struct gmres *gmres) {
    for (size_t i = 0; i <= GMRES_STEPS_MAX; i++) free(gmres->basis[i]);
}
