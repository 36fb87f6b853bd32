#include "gen/elimination.h"

#include "base/random.h"

enum { EXACT_DEGREE_MAX = 3, DEGREE_CLASSES = 256, INSERTION_MAX = 48 };

struct link {
    uint32_t other;
    double out, in; /* rates to and from `other` */
};

struct remaining {
    /* May repeat a neighbour, or name one that is gone. */
    struct link *links;
    uint32_t count, capacity;
    uint32_t degree;         /* the links to nodes that are left */
    uint32_t position;       /* among the links of the node being eliminated, plus one */
    uint32_t previous, next; /* among nodes of the same degree class */
    double leak;
};

struct pivot {
    uint32_t node, count;
    double inverse;
};

struct elimination {
    const struct rows *rows;
    struct remaining *nodes;
    bool *gone;
    uint32_t firsts[DEGREE_CLASSES], lowest_class, left;
    struct random random;
    VEC(struct link) star;
    VEC(double) tails;

    /* The result: each pivot in turn, and its links' rates divided by it. */
    VEC(struct pivot) pivots;
    VEC(struct link) factors;
};

static uint32_t class_of(const struct remaining *node) {
    return node->degree < DEGREE_CLASSES ? node->degree : DEGREE_CLASSES - 1;
}

static void enlist(struct elimination *self, uint32_t number) {
    struct remaining *node = &self->nodes[number];
    uint32_t class = class_of(node);
    node->previous = ROW_NONE;
    node->next = self->firsts[class];
    if (node->next != ROW_NONE) self->nodes[node->next].previous = number;
    self->firsts[class] = number;
    if (class < self->lowest_class) self->lowest_class = class;
}

static void delist(struct elimination *self, uint32_t number) {
    const struct remaining *node = &self->nodes[number];
    if (node->next != ROW_NONE) self->nodes[node->next].previous = node->previous;
    if (node->previous != ROW_NONE)
        self->nodes[node->previous].next = node->next;
    else
        self->firsts[class_of(node)] = node->next;
}

static void add_link(struct elimination *self, uint32_t from, struct link link) {
    struct remaining *node = &self->nodes[from];
    if (node->count == node->capacity) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < node->count; i++) {
            node->links[kept] = node->links[i];
            kept += !self->gone[node->links[i].other];
        }
        node->count = kept;
        if (kept >= node->capacity - node->capacity / 4) {
            node->capacity = 2 * kept + 4;
            node->links = memory_resize(node->links, node->capacity, sizeof link);
        }
    }
    node->links[node->count++] = link;
    node->degree++;
}

struct elimination *elimination_open(const struct rows *rows, const struct level *levels) {
    struct elimination *self = NEW(struct elimination);
    self->rows = rows;
    self->nodes = NEW_ARRAY(struct remaining, rows->count);
    self->gone = NEW_ARRAY(bool, rows->count);
    memset(self->firsts, 0xff, sizeof self->firsts);
    for (uint32_t row = 0; row < rows->count; row++) {
        double x = levels[row].high;
        if (x == INFINITY) continue;
        struct remaining *node = &self->nodes[row];
        node->capacity = rows_degree(rows, row) + rows_degree(rows, row) / 2 + 2;
        node->links = memory_resize(NULL, node->capacity, sizeof(struct link));
        for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            uint32_t other = rows->neighbours[at];
            double w = rows->weights[at], other_x = levels[other].high;
            node->leak += other_x == INFINITY ? w : rate_lost(w, x);
            if (other_x == INFINITY) continue;
            add_link(self, row, (struct link){other, rate_passed(w, x), rate_passed(w, other_x)});
        }
        enlist(self, row);
        self->left++;
    }
    return self;
}

static void free_graph(struct elimination *self) {
    for (uint32_t row = 0; self->nodes && row < self->rows->count; row++)
        free(self->nodes[row].links);
    free(self->nodes);
    free(self->gone);
    self->nodes = NULL;
    self->gone = NULL;
}

void elimination_close(struct elimination *elimination) {
    if (!elimination) return;
    free_graph(elimination);
    VEC_FREE(&elimination->star);
    VEC_FREE(&elimination->tails);
    VEC_FREE(&elimination->pivots);
    VEC_FREE(&elimination->factors);
    free(elimination);
}

/* Takes the node out, and leaves one link to each of its neighbours in `star`. Those neighbours
 * are off their lists until their new degrees are known. */
static void take_star(struct elimination *self, uint32_t number) {
    struct remaining *node = &self->nodes[number];
    delist(self, number);
    self->gone[number] = true;
    self->star.count = 0;
    VEC_RESERVE(&self->star, node->count);
    for (uint32_t i = 0; i < node->count; i++) {
        struct link link = node->links[i];
        if (self->gone[link.other]) continue;
        struct remaining *other = &self->nodes[link.other];
        if (other->position) {
            self->star.items[other->position - 1].out += link.out;
            self->star.items[other->position - 1].in += link.in;
        } else {
            delist(self, link.other);
            self->star.items[self->star.count++] = link;
            other->position = (uint32_t)self->star.count;
        }
        other->degree--;
    }
    free(node->links);
    node->links = NULL;
}

/* Adds the paths between two neighbours through the eliminated node, times `scale`. */
static void join(struct elimination *self, const struct link *a, const struct link *b,
                 double scale) {
    double forth = a->in * (b->out * scale), back = b->in * (a->out * scale);
    add_link(self, a->other, (struct link){b->other, forth, back});
    add_link(self, b->other, (struct link){a->other, back, forth});
}

static double heft(const struct link *link) {
    return link->out + DBL_MIN;
}

static int lighter_first(const void *a, const void *b) {
    return (heft(a) > heft(b)) - (heft(a) < heft(b));
}

static void sort_star(struct link *star, size_t count) {
    if (count > INSERTION_MAX) {
        qsort(star, count, sizeof *star, lighter_first);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct link link = star[i];
        size_t at = i;
        for (; at > 0 && heft(&star[at - 1]) > heft(&link); at--) star[at] = star[at - 1];
        star[at] = link;
    }
}

/* Joins each neighbour to one heavier neighbour, drawn by heft. */
static void join_sample(struct elimination *self, double inverse_pivot) {
    struct link *star = self->star.items;
    size_t count = self->star.count;
    sort_star(star, count);
    VEC_RESERVE(&self->tails, count + 1);
    double *tails = self->tails.items;
    tails[count] = 0;
    for (size_t i = count; i-- > 0;) tails[i] = tails[i + 1] + heft(&star[i]);
    for (size_t i = 0; i + 1 < count; i++) {
        double drawn = random_unit(&self->random) * tails[i + 1];
        size_t at = i + 1;
        for (size_t span = count - at; span > 1; span -= span / 2)
            at += tails[at + span / 2] > drawn ? span / 2 : 0;
        join(self, &star[i], &star[at], inverse_pivot * (tails[i + 1] / heft(&star[at])));
    }
}

static void eliminate(struct elimination *self, uint32_t number) {
    take_star(self, number);
    const struct link *star = self->star.items;
    size_t count = self->star.count;
    double leak = self->nodes[number].leak, pivot = leak;
    for (size_t i = 0; i < count; i++) pivot += star[i].out;
    double inverse = 1 / pivot;
    if (count > EXACT_DEGREE_MAX) {
        join_sample(self, inverse);
    } else {
        for (size_t i = 0; i < count; i++)
            for (size_t j = i + 1; j < count; j++) join(self, &star[i], &star[j], inverse);
    }
    VEC_PUSH(&self->pivots, (struct pivot){number, (uint32_t)count, inverse});
    for (size_t i = 0; i < count; i++) {
        struct remaining *other = &self->nodes[star[i].other];
        other->leak += star[i].in * (leak * inverse);
        other->position = 0;
        enlist(self, star[i].other);
        VEC_PUSH(&self->factors,
                 (struct link){star[i].other, star[i].out * inverse, star[i].in * inverse});
    }
}

bool elimination_advance(struct elimination *elimination, size_t arcs, size_t *visits) {
    for (size_t end = *visits + arcs; elimination->left > 0 && *visits < end; elimination->left--) {
        while (elimination->firsts[elimination->lowest_class] == ROW_NONE)
            elimination->lowest_class++;
        uint32_t number = elimination->firsts[elimination->lowest_class];
        *visits += elimination->nodes[number].count + 1;
        eliminate(elimination, number);
    }
    if (elimination->left == 0) free_graph(elimination);
    return elimination->left == 0;
}

size_t elimination_solve(const struct elimination *elimination, double *values) {
    const struct link *factor = elimination->factors.items;
    VEC_EACH (pivot, &elimination->pivots) {
        double value = values[pivot->node];
        for (uint32_t i = 0; i < pivot->count; i++, factor++)
            values[factor->other] += factor->out * value;
    }
    for (size_t at = elimination->pivots.count; at-- > 0;) {
        const struct pivot *pivot = &elimination->pivots.items[at];
        double value = values[pivot->node] * pivot->inverse;
        for (uint32_t i = 0; i < pivot->count; i++) {
            factor--;
            value += factor->in * values[factor->other];
        }
        values[pivot->node] = value;
    }
    return 2 * elimination->factors.count;
}
