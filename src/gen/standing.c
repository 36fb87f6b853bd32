/* Joins need no code of their own: a node out of reach has level 0, so an edge from the root's part
 * makes it fail the test, and it rises like any other.
 *
 * A part that is cut off can never pass, since it loses and nothing flows in. Its nodes stay in the
 * queue, so each time the work doubles, a small search from the queue's head looks for the root. */
#include "gen/standing.h"

#include "gen/fall_back.h"

enum {
    /* A solve takes about this many passes, so local work is given as much before giving way. */
    FALL_BACK_PASSES = 8,
    FALL_BACK_VISITS_MIN = 2000,
    FIRST_SEARCH_VISITS = 1024,
    VISITS_PER_SEARCH_VISIT = 32,
    /* The common level is looked at after this share of a pass, and then every other pass. */
    FIRST_CORRECTION_DIVISOR = 5,
};

/* A node keeps this share of the residual that it is allowed, since what it passes on makes work
 * for others. It overshoots on the rest, since some of that will come back. */
#define RESIDUAL_KEPT 0.3
#define RELAXATION 1.15
/* The common level is corrected when it takes up this share of what the test allows. */
#define IMBALANCE_SHARE_MAX 0.15
/* Beyond any true level, and well within what can be squared. */
#define LEVEL_MIN 1e-100
#define LEVEL_MAX 1e70
/* Running sums are redone when rounding could fill this share of what the test allows. */
#define DOUBT_SHARE_MAX 0.1

static void *grow_zeroed(void *items, size_t old_count, size_t count, size_t size) {
    char *grown = memory_resize(items, count, size);
    memset(grown + old_count * size, 0, (count - old_count) * size);
    return grown;
}

static void fit_graph(struct standing *self) {
    size_t needed =
        self->graph->nodes.count > self->root ? self->graph->nodes.count : (size_t)self->root + 1;
    if (self->levels && needed <= self->capacity) return;
    size_t old = self->capacity;
    self->capacity = needed + old / 4;
    self->levels = grow_zeroed(self->levels, old, self->capacity, sizeof *self->levels);
    self->balances = grow_zeroed(self->balances, old, self->capacity, sizeof *self->balances);
    self->marks = grow_zeroed(self->marks, old, self->capacity, sizeof *self->marks);
}

struct standing *standing_open(const struct graph *graph, uint32_t root, double tolerance) {
    struct standing *self = NEW(struct standing);
    *self = (struct standing){
        .graph = graph, .root = root, .tolerance = tolerance, .phase = FALLING_BACK};
    fit_graph(self);
    self->levels[root] = ROOT_LEVEL;
    return self;
}

void standing_close(struct standing *standing) {
    if (!standing) return;
    fall_back_drop(standing);
    free(standing->levels);
    free(standing->balances);
    free(standing->marks);
    VEC_FREE(&standing->queue);
    VEC_FREE(&standing->changed);
    VEC_FREE(&standing->searched);
    free(standing);
}

/* NaN fails. */
static inline bool passes(const struct standing *self, const struct balance *balance) {
    return fabs(balance->residual) + balance->doubt <= self->strain_allowed * balance->slack;
}

/* Adds to a node's running sums, and to its doubt all that the addition can get wrong. */
static inline void adjust(struct standing *self, uint32_t node, struct balance change) {
    struct balance *balance = &self->balances[node];
    balance->residual += change.residual;
    balance->slack += change.slack;
    balance->doubt += change.doubt + DBL_EPSILON * (fabs(balance->residual) + fabs(balance->slack));
    if (!passes(self, balance)) enqueue(self, node);
}

static void change_arc(struct standing *self, uint32_t node, uint32_t other, double old_weight,
                       double weight) {
    if (node == self->root) return;
    struct level own = self->levels[node], theirs = self->levels[other];
    struct balance old = {0}, new = {0};
    if (old_weight > 0) old = balance_of_arc(old_weight, own, theirs);
    if (weight > 0) new = balance_of_arc(weight, own, theirs);
    adjust(self, node,
           (struct balance){new.residual - old.residual, new.slack - old.slack,
                            2 * (new.doubt + old.doubt)});
}

void standing_edge_changed(struct standing *standing, uint32_t a, uint32_t b, double old_weight,
                           double weight) {
    if (old_weight == weight) return;
    fit_graph(standing);
    standing->may_be_split |= weight == 0;
    standing->work.arc_visits += 2;
    if (standing->phase != LOCAL) {
        /* The sums are void until the solve ends, and then those of queued nodes are redone. */
        enqueue(standing, a);
        enqueue(standing, b);
        return;
    }
    if (standing->bound == INFINITY) standing->phase = FALLING_BACK;
    change_arc(standing, a, b, old_weight, weight);
    change_arc(standing, b, a, old_weight, weight);
}

/* Moves a node to where its neighbours would have it, and tells them. */
static void relax(struct standing *self, uint32_t node, const struct graph_node *row) {
    struct balance own = self->balances[node];
    double kept = copysign(RESIDUAL_KEPT * self->strain_allowed * own.slack, own.residual);
    double from = self->levels[node].high, strength = 0;
    double by = RELAXATION * (own.residual - kept) / row->strength;
    double least = from > LEVEL_MIN ? -0.75 * from : LEVEL_MIN;
    by = by > least ? (by < LEVEL_MAX - from ? by : LEVEL_MAX - from) : least;
    set_level(self, node, level_plus(self->levels[node], by));
    double to = self->levels[node].high;
    for (uint32_t i = 0; i < row->degree; i++) {
        double w = row->weights[i], before = w / (w + from), after = w / (w + to);
        double rise = by * before * after; /* of t */
        double inflow = w * rise, squares = rise * (from * before + to * after);
        strength += w;
        adjust(
            self, row->neighbours[i],
            (struct balance){inflow, squares,
                             ARC_ROUNDING * (fabs(inflow) + fabs(squares) + DBL_EPSILON * w * to)});
    }
    double size = strength * (fabs(by) * (1 + row->degree) + DBL_EPSILON * to);
    adjust(self, node, (struct balance){-strength * by, 0, ARC_ROUNDING * size});
}

/* Returns the arcs visited. */
static size_t attend(struct standing *self, uint32_t node) {
    const struct graph_node *row = graph_node(self->graph, node);
    struct balance *balance = &self->balances[node];
    if (row->degree == 0) cut_off(self, node);
    if (passes(self, balance)) return 0;
    size_t visits = 0;
    if (!(balance->doubt <= DOUBT_SHARE_MAX * self->strain_allowed * balance->slack)) {
        *balance = balance_of_row(self->levels, node, row->neighbours, row->weights, row->degree);
        visits += row->degree;
        if (passes(self, balance)) return visits;
    }
    relax(self, node, row);
    return visits + row->degree;
}

/* Cuts off the node's part if a search of at most `visits_max` arcs covers it all without meeting
 * the root. Returns the arcs visited. */
static size_t search_for_root(struct standing *self, uint32_t start, size_t visits_max) {
    size_t visits = 0, next = 0;
    self->searched.count = 0;
    self->marks[start] |= SEARCHED;
    VEC_PUSH(&self->searched, start);
    for (; next < self->searched.count && !(self->marks[self->root] & SEARCHED); next++) {
        const struct graph_node *row = graph_node(self->graph, self->searched.items[next]);
        if (visits + row->degree > visits_max) break;
        visits += row->degree;
        for (uint32_t i = 0; i < row->degree; i++) {
            if (self->marks[row->neighbours[i]] & SEARCHED) continue;
            self->marks[row->neighbours[i]] |= SEARCHED;
            VEC_PUSH(&self->searched, row->neighbours[i]);
        }
    }
    VEC_EACH (node, &self->searched) {
        self->marks[*node] &= (uint8_t)~SEARCHED;
        if (next == self->searched.count) cut_off(self, *node);
    }
    return visits;
}

/* Local steps are slowest at moving all levels together. So if the residuals' sum takes up much of
 * what the test allows, this makes that move at once, as sweeps.c does. Returns the nodes visited.
 */
static size_t correct_level(struct standing *self) {
    double inflow = 0, slack = 0, lowest = INFINITY;
    double response = graph_node(self->graph, self->root)->strength;
    uint32_t count = graph_node_count(self->graph);
    for (uint32_t node = 0; node < count; node++) {
        if (node == self->root || self->levels[node].high == 0) continue;
        inflow += self->balances[node].residual;
        slack += self->balances[node].slack;
        response += 2 * sqrt(graph_node(self->graph, node)->degree * self->balances[node].slack);
        lowest = fmin(lowest, self->levels[node].high);
    }
    double shift = inflow / response;
    bool needed = fabs(inflow) > IMBALANCE_SHARE_MAX * self->strain_allowed * slack;
    if (!(needed && fabs(shift) < lowest / 4)) return count;
    for (uint32_t node = 0; node < count; node++) {
        bool reached = self->levels[node].high > 0;
        if (node == self->root || !(reached || self->marks[node] & QUEUED)) continue;
        if (reached) set_level(self, node, level_plus(self->levels[node], shift));
        self->balances[node].doubt = INFINITY;
        enqueue(self, node);
    }
    return count;
}

static void work_locally(struct standing *self, size_t visits_max) {
    size_t visits = 0;
    if (self->may_be_split && self->local_visits >= self->next_search_visits) {
        self->next_search_visits = 2 * self->local_visits;
        size_t share = self->local_visits / VISITS_PER_SEARCH_VISIT;
        visits = search_for_root(self, self->queue.items[self->queue_head],
                                 share < visits_max ? share : visits_max);
    }
    if (self->local_visits > self->next_correction_visits) {
        self->next_correction_visits = self->local_visits + 2 * self->graph->arcs;
        visits += correct_level(self);
    }
    visits += attend(self, dequeue(self));
    self->work.arc_visits += visits;
    self->local_visits += visits;
    size_t solve_visits = FALL_BACK_PASSES * self->part_arcs + self->capacity / 4;
    if (self->local_visits > solve_visits + FALL_BACK_VISITS_MIN) self->phase = FALLING_BACK;
}

static void forget_disturbance(struct standing *self) {
    self->local_visits = 0;
    self->next_search_visits = FIRST_SEARCH_VISITS;
    self->next_correction_visits = self->graph->arcs / FIRST_CORRECTION_DIVISOR;
    self->may_be_split = false;
}

void standing_start_over(struct standing *standing, const struct rows *part, uint32_t root_row) {
    fit_graph(standing);
    forget_disturbance(standing);
    fall_back_start(standing, part, root_row);
}

static bool work(struct standing *standing, size_t arc_visits, bool may_give_up) {
    fit_graph(standing);
    /* A node that needs no work counts too, so that a slice of those also ends. */
    for (size_t done = 0; done < arc_visits && !standing_settled(standing); done++) {
        size_t before = standing->work.arc_visits;
        switch (standing->phase) {
        case LOCAL: work_locally(standing, arc_visits); break;
        case FALLING_BACK:
            if (may_give_up) return false;
            standing_start_over(standing, NULL, 0);
            break;
        case SOLVING: fall_back_advance(standing); break;
        }
        done += standing->work.arc_visits - before;
    }
    if (!standing_settled(standing)) return false;
    forget_disturbance(standing);
    return true;
}

bool standing_work(struct standing *standing, size_t arc_visits) {
    return work(standing, arc_visits, false);
}

bool standing_work_or_give_up(struct standing *standing, size_t arc_visits) {
    work(standing, arc_visits, true);
    return standing->phase != FALLING_BACK;
}

bool standing_needs_part(const struct standing *standing) {
    return standing->phase != LOCAL;
}

bool standing_settled(const struct standing *standing) {
    return standing->phase == LOCAL && standing->queue.count == 0;
}

double standing_gen(const struct standing *standing, uint32_t node) {
    return node < standing->capacity ? 1 / standing->levels[node].high : INFINITY;
}

double standing_bound(const struct standing *standing) {
    return standing->bound;
}

bool standing_take_changed(struct standing *standing, uint32_t *node) {
    if (standing->changed.count == 0) return false;
    *node = standing->changed.items[--standing->changed.count];
    standing->marks[*node] &= (uint8_t)~CHANGED;
    return true;
}

size_t standing_changed_count(const struct standing *standing) {
    return standing->changed.count;
}

struct standing_work standing_work_done(const struct standing *standing) {
    return standing->work;
}

size_t standing_memory_bytes(const struct standing *standing) {
    size_t lists = standing->queue.capacity + standing->changed.capacity;
    return standing->capacity * (sizeof(struct level) + sizeof(struct balance) + 1) +
           lists * sizeof(uint32_t);
}
