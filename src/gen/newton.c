/* Each step solves J·δ = R by GMRES, preconditioned on the left, in the unknowns z = δ/x. In those
 * terms all nodes count alike, whatever their weights and levels. */
#include "gen/newton.h"

#include "gen/elimination.h"
#include "gen/gmres.h"

/* How far each linear solve lowers its residual. */
#define LINEAR_TOLERANCE 0.03
/* The same once a negligible step has failed to help. What then spoils the test is an error across
 * heavy edges, so small beside the others that a loose solve never sees it. */
#define LINEAR_TOLERANCE_FINE 1e-9
/* A factorisation serves until some level has moved by this factor. */
#define REFACTOR_RATIO 3.0
/* A step this small changes no GEN, but may still be needed to prove the bound. */
#define STEP_NEGLIGIBLE 1e-6

enum { WARM_STEPS_MAX = 40, COLD_STEPS_MAX = 250, IDLE_STEPS_MAX = 8 };

enum phase { TESTING, FACTORING, SOLVING };

struct newton {
    const struct rows *rows;
    uint32_t root;
    struct level *levels;
    enum newton_start start;
    double tolerance, ceiling;

    enum phase phase;
    unsigned steps, idle_steps;
    double last_strain, last_step;
    double *residuals, *changes;
    /* By arc: the rate lost where that is the smaller part of the weight, else minus the rate
     * passed. Either way, the product with J has no large terms that cancel. */
    double *rates;
    struct gmres gmres;
    struct elimination *elimination; /* NULL while Gauss-Seidel preconditions */
    double *factored_levels;
};

/* Starts all nodes at the level that balances the root's flow, on a well-mixed graph. */
static void start_cold(struct newton *self) {
    const struct rows *rows = self->rows;
    double squares = 0;
    for (size_t at = rows->starts[self->root]; at < rows->starts[self->root + 1]; at++)
        squares += rows->weights[at] * rows->weights[at];
    struct level far = {sqrt(squares / (double)rows->arcs), 0};
    for (uint32_t row = 0; row < rows->count; row++) self->levels[row] = far;
    self->levels[self->root] = ROOT_LEVEL;
    self->start = NEWTON_COLD;
    self->steps = self->idle_steps = 0;
    self->last_strain = self->last_step = INFINITY;
}

struct newton *newton_open(const struct rows *rows, uint32_t root, struct level *levels,
                           enum newton_start start, double tolerance) {
    struct newton *self = NEW(struct newton);
    self->rows = rows;
    self->root = root;
    self->levels = levels;
    self->start = start;
    self->tolerance = tolerance;
    self->last_strain = self->last_step = INFINITY;
    self->residuals = NEW_ARRAY(double, rows->count);
    self->changes = NEW_ARRAY(double, rows->count);
    self->factored_levels = NEW_ARRAY(double, rows->count);
    self->rates = NEW_ARRAY(double, rows->arcs);
    self->gmres.size = rows->count;
    /* No level exceeds the root's heaviest edge. */
    for (size_t at = rows->starts[root]; at < rows->starts[root + 1]; at++)
        self->ceiling = fmax(self->ceiling, rows->weights[at]);
    for (uint32_t row = 0; row < rows->count; row++)
        if (row != root && !(levels[row].high > 0 && levels[row].high < INFINITY))
            start = NEWTON_COLD;
    levels[root] = ROOT_LEVEL;
    if (start == NEWTON_COLD) start_cold(self);
    return self;
}

void newton_close(struct newton *newton) {
    if (!newton) return;
    free(newton->residuals);
    free(newton->changes);
    free(newton->factored_levels);
    free(newton->rates);
    gmres_free(&newton->gmres);
    elimination_close(newton->elimination);
    free(newton);
}

static void linearise(struct newton *self) {
    const struct rows *rows = self->rows;
    for (size_t at = 0; at < rows->arcs; at++) {
        double w = rows->weights[at], x = self->levels[rows->neighbours[at]].high;
        self->rates[at] = x < w / 2 ? rate_lost(w, x) : -rate_passed(w, x);
    }
}

static void multiply(const struct newton *self, const double *changes, double *product) {
    const struct rows *rows = self->rows;
    for (uint32_t row = 0; row < rows->count; row++) {
        double sum = 0, own = changes[row];
        for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            double other = changes[rows->neighbours[at]], rate = self->rates[at];
            sum += rows->weights[at] * (own - other * (rate > 0)) + rate * other;
        }
        product[row] = sum;
    }
    product[self->root] = 0;
}

/* One Gauss-Seidel pass from zero, in place. */
static void relax_once(const struct newton *self, double *values) {
    const struct rows *rows = self->rows;
    for (uint32_t row = 0; row < rows->count; row++) {
        double sum = values[row], strength = 0;
        for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            double w = rows->weights[at], rate = self->rates[at];
            uint32_t other = rows->neighbours[at];
            strength += w;
            sum += (w * (rate > 0) - rate) * (values[other] * (other < row));
        }
        values[row] = row == self->root ? 0 : sum / strength;
    }
}

/* Turns residuals into z. Returns the arcs visited. */
static size_t precondition(const struct newton *self, double *values) {
    size_t visits = self->rows->arcs;
    if (self->elimination)
        visits = elimination_solve(self->elimination, values);
    else
        relax_once(self, values);
    for (uint32_t row = 0; row < self->rows->count; row++) values[row] /= self->levels[row].high;
    return visits;
}

static bool needs_factoring(const struct newton *self) {
    if (!self->elimination) return self->start != NEWTON_POLISH;
    for (uint32_t row = 0; row < self->rows->count; row++) {
        double now = self->levels[row].high, then = self->factored_levels[row];
        if (now > then * REFACTOR_RATIO || then > now * REFACTOR_RATIO) return true;
    }
    return false;
}

static void take_step(struct newton *self) {
    gmres_finish(&self->gmres, self->changes);
    self->last_step = 0;
    for (uint32_t row = 0; row < self->rows->count; row++) {
        double z = self->changes[row], x = self->levels[row].high;
        if (row == self->root || !isfinite(z)) continue;
        self->last_step = fmax(self->last_step, fabs(z));
        /* From far above, where the losses go as x², a plain step would only halve the level. */
        if (z < -0.4) z = sqrt(fmax(1 + 2 * z, 0.01)) - 1;
        self->levels[row] = x * (1 + z) < 2 * self->ceiling ? level_plus(self->levels[row], x * z)
                                                            : (struct level){self->ceiling, 0};
    }
    self->steps++;
    self->phase = TESTING;
}

static void solve_further(struct newton *self, size_t *visits) {
    double *input = gmres_input(&self->gmres);
    if (self->gmres.started) {
        const double *z = gmres_direction(&self->gmres);
        for (uint32_t row = 0; row < self->rows->count; row++)
            self->changes[row] = row == self->root ? 0 : z[row] * self->levels[row].high;
        multiply(self, self->changes, input);
        *visits += self->rows->arcs;
    } else {
        memcpy(input, self->residuals, self->rows->count * sizeof *input);
    }
    *visits += precondition(self, input);
    double enough = self->idle_steps ? LINEAR_TOLERANCE_FINE : LINEAR_TOLERANCE;
    if (gmres_take(&self->gmres) > enough) {
        if (self->gmres.steps < GMRES_STEPS_MAX) return;
        if (self->start == NEWTON_POLISH) self->start = NEWTON_WARM;
    }
    take_step(self);
}

/* Returns whether the method has ended. */
static bool test(struct newton *self, struct newton_progress *progress) {
    double strain = balance_worst_strain(self->rows, self->root, self->levels, self->residuals);
    progress->bound = bound_of_strain(strain);
    progress->arc_visits += self->rows->arcs;
    if (progress->bound <= self->tolerance) return true;
    bool idle = self->last_step < STEP_NEGLIGIBLE && strain > self->last_strain / 4;
    self->idle_steps += idle;
    self->last_strain = strain;
    if (self->idle_steps == IDLE_STEPS_MAX || self->steps == COLD_STEPS_MAX) {
        if (self->start != NEWTON_POLISH) return true;
        self->start = NEWTON_WARM;
        self->idle_steps = 0;
    }
    if (self->start != NEWTON_COLD && self->steps == WARM_STEPS_MAX) {
        start_cold(self);
        return false;
    }
    linearise(self);
    progress->arc_visits += self->rows->arcs;
    self->phase = needs_factoring(self) ? FACTORING : SOLVING;
    if (self->phase == SOLVING) return false;
    elimination_close(self->elimination);
    self->elimination = elimination_open(self->rows, self->levels);
    for (uint32_t row = 0; row < self->rows->count; row++)
        self->factored_levels[row] = self->levels[row].high;
    progress->arc_visits += self->rows->arcs;
    return false;
}

bool newton_advance(struct newton *newton, struct newton_progress *progress) {
    switch (newton->phase) {
    case TESTING: return test(newton, progress);
    case FACTORING:
        if (elimination_advance(newton->elimination, newton->rows->arcs / 8 + 1,
                                &progress->arc_visits))
            newton->phase = SOLVING;
        break;
    case SOLVING: solve_further(newton, &progress->arc_visits); break;
    }
    return false;
}
