/* A plain solve of Eq. 2 on all pairs takes hours. But the GENs of the real model can be put into
 * Eq. 2 with plain weights: if it nearly holds at every node, every GEN is nearly right. */
#include "verify_ratings/audit.h"

enum { ROOTS_MAX = 16 };

#define GEN_TOLERANCE 1e-3

struct root {
    uint32_t user;
    double *gens; /* by plain number */
};

static struct root solve_for(struct audit *audit, uint32_t user) {
    const struct names *ids = &audit->plain.ids[USERS];
    const struct matrix *matrix = &audit->model->matrix;
    struct root root = {user, NEW_ARRAY(double, names_count(ids))};
    taste_focus(audit->taste, matrix_find(matrix, USERS, bytes_of(names_text(ids, user))));
    for (uint32_t other = 0; other < names_count(ids); other++) {
        uint32_t number = matrix_find(matrix, USERS, bytes_of(names_text(ids, other)));
        root.gens[other] = number == NAME_NONE ? INFINITY : audit->taste->gens[number];
    }
    return root;
}

static bool eq2_holds(const struct root *root, uint32_t node, const double *weights, size_t count) {
    double gen = root->gens[node], strength = 0, sum = 0, squares = 0;
    if (node == root->user) return gen == 0;
    for (size_t other = 0; other < count; other++) {
        if (weights[other] == 0) continue;
        if (isinf(root->gens[other]) != isinf(gen)) return false;
        double pull = 1 / (root->gens[other] + 1 / weights[other]);
        strength += weights[other];
        sum += weights[other] * pull;
        squares += pull * pull;
    }
    /* The last term allows for weights that are held as floats. */
    return isinf(gen) || (strength > 0 && fabs(gen * sum - strength) <=
                                              GEN_TOLERANCE * gen * squares + 1e-6 * strength);
}

/* Returns the mean weight of an edge. */
static double audit_gens(struct audit *audit, const struct root *roots, size_t root_count) {
    const struct names *ids = &audit->plain.ids[USERS];
    double *weights = NEW_ARRAY(double, names_count(ids)), sum = 0, arcs = 0;
    for (uint32_t node = 0; node < names_count(ids); node++) {
        plain_eq6(&audit->plain, node, audit->model->paper->alpha, weights);
        for (uint32_t other = 0; other < names_count(ids); other++) {
            sum += weights[other];
            arcs += weights[other] > 0;
        }
        for (const struct root *root = roots; root < roots + root_count; root++)
            if (!eq2_holds(root, node, weights, names_count(ids)))
                audit_differs(audit, "user %s: the GEN %g towards %s does not satisfy Eq. 2",
                              names_text(ids, node), root->gens[node], names_text(ids, root->user));
    }
    free(weights);
    return arcs > 0 ? sum / arcs : 0;
}

/* The item's mean if no rater can be reached. */
static double eq5(const struct plain *plain, const double *gens, uint32_t item, double exponent) {
    const plain_entries *ratings = &plain_at(plain, ITEMS, item)->ratings;
    double closest = INFINITY, sum = 0, total = 0;
    VEC_EACH (rating, ratings) closest = fmin(closest, gens[rating->other]);
    VEC_EACH (rating, ratings) {
        double gen = gens[rating->other];
        double weight = isinf(closest) ? 1 : isinf(gen) ? 0 : exp(exponent * (closest - gen));
        sum += weight * rating->value;
        total += weight;
    }
    return plain->scale.low + sum / total * (plain->scale.high - plain->scale.low);
}

size_t audit_paper(struct audit *audit) {
    const struct plain *plain = &audit->plain;
    struct root roots[ROOTS_MAX];
    size_t count = 0, users = plain->nodes[USERS].count, step = users / ROOTS_MAX + 1;
    for (size_t user = 0; user < users; user += step)
        if (plain_at(plain, USERS, (uint32_t)user)->ratings.count)
            roots[count++] = solve_for(audit, (uint32_t)user);
    double exponent = audit_gens(audit, roots, count) * audit->model->paper->beta;

    for (const struct root *root = roots; root < roots + count; root++) {
        bool published;
        const Kith__Recommendations *list = audit_list_of(audit, root->user, &published);
        for (size_t k = 0; list && k < list->n_items; k++) {
            uint32_t item = audit_listed_item(audit, root->user, list->items[k]);
            if (item != NAME_NONE)
                audit_rating(audit, root->user, list->items[k], published,
                             eq5(plain, root->gens, item, exponent));
        }
        free(root->gens);
    }
    return count;
}
