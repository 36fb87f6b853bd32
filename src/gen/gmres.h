/* GMRES for A·z = b from z = 0, with no restart. The caller does each multiplication by A, so it
 * can stop between any two. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { GMRES_STEPS_MAX = 40 };

/* Zeroed but for `size`, it is ready for gmres_input(). */
struct gmres {
    size_t size, steps;
    double *basis[GMRES_STEPS_MAX + 1];
    bool started;
    double first_norm;
    /* The least-squares problem, kept triangular by rotations. */
    double columns[GMRES_STEPS_MAX][GMRES_STEPS_MAX];
    double cosines[GMRES_STEPS_MAX], sines[GMRES_STEPS_MAX], target[GMRES_STEPS_MAX + 1];
};

/* Where to write b and, after that, each product of A and gmres_direction(). */
double *gmres_input(struct gmres *gmres);
const double *gmres_direction(const struct gmres *gmres);

/* Takes in what was written, and returns the residual's norm as a share of b's. It may be called
 * again while that is positive and `steps` is below GMRES_STEPS_MAX. */
double gmres_take(struct gmres *gmres);

/* Writes z, and makes ready for another b. */
void gmres_finish(struct gmres *gmres, double *z);
void gmres_free(struct gmres *gmres);
