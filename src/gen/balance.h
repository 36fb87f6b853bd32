/* The local test that bounds the global error.
 *
 * The solvers work on levels, x = 1/E. With t = w·x/(w + x) for each neighbour's x, and t = w for
 * the root, Eq. 2 says that a node's residual R = Σ w·(t - x_own) is zero. Let q = Σ t².
 *
 * Scaling all levels by 1 + ε lowers each R by at least ε·q, and dividing them by 1 + ε raises it
 * likewise. The equation is monotone, so if |R| ≤ ε/(1 + ε)·q at every node, the solution lies
 * between those two vectors, and every GEN is within a relative ε.
 *
 * On a heavy edge R is a tiny difference of huge terms. So a level is held as two doubles, terms
 * are formed from differences of levels, and what rounding can still have done counts against the
 * test. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* The level is high + low. It is infinite at the root, and 0 where the root is out of reach. */
struct level {
    double high, low;
};

#define ROOT_LEVEL ((struct level){INFINITY, 0})

static inline struct level level_of_sum(double a, double b) {
    double high = a + b, from_b = high - a;
    return (struct level){high, (a - (high - from_b)) + (b - from_b)};
}

static inline struct level level_plus(struct level level, double change) {
    struct level sum = level_of_sum(level.high, change);
    return level_of_sum(sum.high, sum.low + level.low);
}

struct balance {
    double residual; /* R */
    double slack;    /* q */
    double doubt;    /* at least the rounding error in the two */
};

/* At least the relative error of one arc's terms, with a factor of two to spare. */
#define ARC_ROUNDING (8 * DBL_EPSILON)

/* What one arc adds to the balance of the node at level `own`. */
static inline struct balance balance_of_arc(double w, struct level own, struct level other) {
    if (other.high < w) {
        double t = w * other.high / (w + other.high), loss = t * other.high;
        double high = other.high - own.high, low = other.low - own.low;
        double size = w * (fabs(high) + fabs(low)) + loss;
        return (struct balance){w * (high + low) - loss, t * t, ARC_ROUNDING * size};
    }
    double t = other.high == INFINITY ? w : w * other.high / (w + other.high);
    return (struct balance){w * (t - own.high), t * t, ARC_ROUNDING * w * (t + own.high)};
}

struct balance balance_of_row(const struct level *levels, uint32_t node, const uint32_t *neighbours,
                              const double *weights, uint32_t degree);

/* The most that |R|/q may be. The margin covers the rounding of E = 1/x. */
static inline double strain_allowed(double tolerance) {
    return tolerance / (1 + tolerance) - ARC_ROUNDING;
}

/* The bound that follows from the largest |R|/q: infinity if none does, or for NaN. */
static inline double bound_of_strain(double strain) {
    return strain < 1 ? (strain + ARC_ROUNDING / 2) / (1 - strain) : INFINITY;
}

/* |R|/q at its worst, and never NaN. */
static inline double balance_strain(struct balance balance) {
    double strain = (fabs(balance.residual) + balance.doubt) / balance.slack;
    return strain >= 0 ? strain : INFINITY;
}

struct rows;

/* The largest strain of any row but the root. If `residuals` is set, it gets each R. */
double balance_worst_strain(const struct rows *rows, uint32_t root, const struct level *levels,
                            double *residuals);
