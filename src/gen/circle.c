/* In terms of x = 1/E, most of a large graph sits at one "far" level. Every node starts there, the
 * root's neighbours get a surplus, and a node with enough surplus rises and passes some of it on.
 * All such nodes rise together, in rounds, which is what makes the result independent of order. */
#include "gen/circle.h"

#include <math.h>

/* A node rises when that would lift it by this share of the far level. */
#define RISE_SHARE 0.3

enum { VISITS_BASE = 4000, VISITS_PER_MEMBER = 60, ROUNDS_MAX = 32, BLOCK = 64 };

/* Ranking sorts by buckets: 2^BUCKET_BITS for each halving of the height above the far level. */
enum { BUCKET_BITS = 6, BUCKETS = 1024, INSERTION_MAX = 24 };

struct found {
    uint32_t node, degree;
    double height; /* above the far level, before the surplus */
    double inverse_strength;
};

struct rise {
    uint32_t found;
    double by;
};

struct circle_finder {
    /* By node, and all zero between uses. */
    double *surplus;
    bool *seen;
    size_t capacity;

    VEC(uint32_t) fresh; /* seen in this round */
    VEC(struct found) found;
    VEC(struct rise) rises;
    VEC(struct circle_member) members;
};

struct circle_finder *circle_finder_open(void) {
    return NEW(struct circle_finder);
}

void circle_finder_close(struct circle_finder *finder) {
    if (!finder) return;
    free(finder->surplus);
    free(finder->seen);
    VEC_FREE(&finder->fresh);
    VEC_FREE(&finder->found);
    VEC_FREE(&finder->rises);
    VEC_FREE(&finder->members);
    free(finder);
}

static void fit_graph(struct circle_finder *finder, const struct graph *graph) {
    if (graph->nodes.count <= finder->capacity) return;
    free(finder->surplus);
    free(finder->seen);
    finder->capacity = graph->nodes.count + graph->nodes.count / 2;
    finder->surplus = NEW_ARRAY(double, finder->capacity);
    finder->seen = NEW_ARRAY(bool, finder->capacity);
}

static inline void add_surplus(struct circle_finder *finder, const uint32_t *nodes,
                               const double *amounts, size_t count) {
    VEC_RESERVE(&finder->fresh, finder->fresh.count + count);
    uint32_t *fresh = finder->fresh.items + finder->fresh.count;
    double *surplus = finder->surplus;
    bool *seen = finder->seen;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = nodes[i];
        surplus[node] += amounts[i];
        *fresh = node;
        fresh += !seen[node];
        seen[node] = true;
    }
    finder->fresh.count = (size_t)(fresh - finder->fresh.items);
}

static void admit_fresh(struct circle_finder *finder, const struct graph *graph) {
    VEC_RESERVE(&finder->found, finder->found.count + finder->fresh.count);
    struct found *next = finder->found.items + finder->found.count;
    VEC_EACH (fresh, &finder->fresh) {
        const struct graph_node *node = &graph->nodes.items[*fresh];
        *next++ = (struct found){*fresh, node->degree, 0, 1 / node->strength};
    }
    finder->found.count += finder->fresh.count;
    finder->fresh.count = 0;
}

/* Passes on the effect of a rise from level `from` to `from + by`. */
static void spread(struct circle_finder *finder, const struct graph_node *node, double from,
                   double by) {
    double amounts[BLOCK], to = from + by;
    for (size_t at = 0; at < node->degree; at += BLOCK) {
        size_t count = node->degree - at < BLOCK ? node->degree - at : BLOCK;
        for (size_t i = 0; i < count; i++) {
            double w = node->weights[at + i];
            amounts[i] = by * w * (w * w / ((w + from) * (w + to)));
        }
        add_surplus(finder, node->neighbours + at, amounts, count);
    }
}

/* Lists those that would rise by more than `least`, or as many of the highest as `visits` allows.
 * Returns the visits that they need. */
static size_t choose_rises(struct circle_finder *finder, double least, size_t visits) {
    VEC_RESERVE(&finder->rises, finder->found.count);
    const struct found *found = finder->found.items;
    struct rise *rises = finder->rises.items;
    size_t count = 0;
    for (uint32_t i = 0; i < finder->found.count; i++) {
        rises[count] = (struct rise){i, finder->surplus[found[i].node] * found[i].inverse_strength};
        count += rises[count].by > least;
    }
    for (;;) {
        size_t kept = 0, needed = 0;
        double lowest = INFINITY;
        for (size_t i = 0; i < count; i++) {
            uint32_t degree = found[rises[i].found].degree;
            if (rises[i].by <= least || degree > visits) continue;
            needed += degree;
            if (rises[i].by < lowest) lowest = rises[i].by;
            rises[kept++] = rises[i];
        }
        finder->rises.count = count = kept;
        if (needed <= visits) return needed;
        least = lowest * 1.2;
    }
}

static void run_round(struct circle_finder *finder, const struct graph *graph, double far) {
    VEC_EACH (rise, &finder->rises) finder->surplus[finder->found.items[rise->found].node] = 0;
    VEC_EACH (rise, &finder->rises) {
        struct found *found = &finder->found.items[rise->found];
        spread(finder, &graph->nodes.items[found->node], far + found->height, rise->by);
        found->height += rise->by;
    }
    admit_fresh(finder, graph);
}

static inline size_t bucket_of(double height, double top) {
    int64_t bits, top_bits;
    height = height > 0 ? height : 0;
    memcpy(&bits, &height, sizeof bits);
    memcpy(&top_bits, &top, sizeof top_bits);
    int64_t bucket = (top_bits - bits) >> (52 - BUCKET_BITS);
    return (size_t)(bucket < BUCKETS ? bucket : BUCKETS - 1);
}

static int closer_first(const void *left, const void *right) {
    const struct circle_member *a = left, *b = right;
    return (a->gen > b->gen) - (a->gen < b->gen);
}

static void sort_bucket(struct circle_member *members, size_t count) {
    if (count > INSERTION_MAX) {
        qsort(members, count, sizeof *members, closer_first);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct circle_member member = members[i];
        size_t at = i;
        for (; at > 0 && members[at - 1].gen > member.gen; at--) members[at] = members[at - 1];
        members[at] = member;
    }
}

/* Puts at least the closest `wanted` in `members`, in order, and clears the scratch memory. */
static void rank(struct circle_finder *finder, double far, size_t wanted) {
    double top = 0;
    VEC_EACH (found, &finder->found) {
        found->height += finder->surplus[found->node] * found->inverse_strength;
        finder->surplus[found->node] = 0;
        finder->seen[found->node] = false;
        top = found->height > top ? found->height : top;
    }
    uint32_t ends[BUCKETS] = {0}, total = 0;
    VEC_EACH (found, &finder->found) ends[bucket_of(found->height, top)]++;
    size_t used = 0;
    for (; used < BUCKETS && total < wanted; used++) {
        uint32_t size = ends[used];
        ends[used] = total;
        total += size;
    }
    VEC_RESERVE(&finder->members, total);
    finder->members.count = total;
    struct circle_member *members = finder->members.items;
    VEC_EACH (found, &finder->found) {
        size_t bucket = bucket_of(found->height, top);
        if (bucket >= used) continue;
        double level = fmax(far + found->height, far * 0x1p-52);
        members[ends[bucket]++] = (struct circle_member){found->node, 1 / level};
    }
    for (size_t bucket = 0, start = 0; bucket < used; start = ends[bucket++])
        sort_bucket(members + start, ends[bucket] - start);
}

/* Gives the root's neighbours their surplus, and returns the far level. */
static double start(struct circle_finder *finder, const struct graph *graph, uint32_t root) {
    const struct graph_node *node = &graph->nodes.items[root];
    double squares = 0;
    for (uint32_t i = 0; i < node->degree; i++) squares += node->weights[i] * node->weights[i];
    double far = sqrt(squares / (double)graph->arcs);
    finder->found.count = 0;
    finder->seen[root] = true;
    for (uint32_t i = 0; i < node->degree; i++) {
        double amount = node->weights[i] * (node->weights[i] - far);
        add_surplus(finder, &node->neighbours[i], &amount, 1);
    }
    admit_fresh(finder, graph);
    return far;
}

struct circle circle_find(struct circle_finder *finder, const struct graph *graph, uint32_t root,
                          size_t size) {
    struct circle circle = {.outside_gen = INFINITY, .arc_visits = graph_node(graph, root)->degree};
    if (circle.arc_visits == 0) return circle;
    fit_graph(finder, graph);
    double far = start(finder, graph, root), least = RISE_SHARE * far;
    size_t visits_left = VISITS_BASE + VISITS_PER_MEMBER * size;
    for (int round = 0; round < ROUNDS_MAX; round++) {
        size_t visits = choose_rises(finder, least, visits_left);
        if (visits == 0) {
            /* Too few were found to fill the circle, so smaller rises now count. */
            if (finder->found.count > size) break;
            least /= 4;
            continue;
        }
        run_round(finder, graph, far);
        visits_left -= visits;
        circle.arc_visits += visits;
    }
    finder->surplus[root] = 0;
    finder->seen[root] = false;
    rank(finder, far, size + 1);
    circle.members = finder->members.items;
    circle.count = finder->members.count < size ? finder->members.count : size;
    if (finder->members.count > size) circle.outside_gen = circle.members[size].gen;
    return circle;
}
