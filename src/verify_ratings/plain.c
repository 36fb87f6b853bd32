#include "verify_ratings/plain.h"

#include <math.h>

#include "recommender/parameters.h"

uint32_t plain_node(struct plain *plain, enum axis axis, const char *id) {
    uint32_t node = names_add(&plain->ids[axis], bytes_of(id));
    if (node == plain->nodes[axis].count) VEC_PUSH(&plain->nodes[axis], (struct plain_node){0});
    return node;
}

void plain_add_rating(struct plain *plain, uint32_t user, uint32_t item, double rating) {
    double value = (rating - plain->scale.low) / (plain->scale.high - plain->scale.low);
    VEC_PUSH(&plain_at(plain, USERS, user)->ratings, (struct plain_entry){item, value});
    VEC_PUSH(&plain_at(plain, ITEMS, item)->ratings, (struct plain_entry){user, value});
    plain_at(plain, ITEMS, item)->likes += rating >= (float)plain->like_at;
}

void plain_free(struct plain *plain) {
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        VEC_EACH (node, &plain->nodes[axis]) {
            VEC_FREE(&node->ratings);
            VEC_FREE(&node->row);
            VEC_FREE(&node->hidden);
        }
        VEC_FREE(&plain->nodes[axis]);
        names_free(&plain->ids[axis]);
    }
    graph_free(&plain->graph);
}

static int by_hash_of_id(const void *left, const void *right, void *ids) {
    const struct plain_entry *a = left, *b = right;
    uint64_t first = hash_bytes(bytes_of(names_text(ids, a->other)), SAMPLE_SEED);
    uint64_t second = hash_bytes(bytes_of(names_text(ids, b->other)), SAMPLE_SEED);
    return (first > second) - (first < second);
}

static size_t sample_size(const struct plain_node *node) {
    return node->ratings.count < SAMPLE_SIZE ? node->ratings.count : SAMPLE_SIZE;
}

static double residual(const struct plain *plain, uint32_t user, uint32_t item, double value) {
    double biases = plain_at(plain, USERS, user)->bias + plain_at(plain, ITEMS, item)->bias;
    return (value - plain->mean - biases) / plain->spread;
}

static void derive_mean_and_spread(struct plain *plain) {
    double count = 0, sum = 0, squares = SPREAD_PRIOR * SPREAD_PRIOR;
    VEC_EACH (user, &plain->nodes[USERS]) {
        plain->users += user->ratings.count > 0;
        count += (double)user->ratings.count;
        VEC_EACH (rating, &user->ratings) sum += rating->value;
    }
    plain->mean = count > 0 ? sum / count : 0.5;
    VEC_EACH (user, &plain->nodes[USERS])
        VEC_EACH (rating, &user->ratings) squares += pow(rating->value - plain->mean, 2);
    plain->spread = sqrt(squares / (count + 1));
}

static void derive_biases(struct plain *plain, enum axis axis) {
    VEC_EACH (node, &plain->nodes[axis]) {
        double sum = 0;
        VEC_EACH (rating, &node->ratings)
            sum += rating->value - plain->mean - plain_at(plain, across(axis), rating->other)->bias;
        node->bias = sum / ((double)node->ratings.count + BIAS_PRIOR);
    }
}

void plain_derive(struct plain *plain) {
    derive_mean_and_spread(plain);
    for (int round = 0; round < BIAS_ROUNDS; round++) {
        derive_biases(plain, ITEMS);
        derive_biases(plain, USERS);
    }
    for (uint32_t item = 0; item < plain->nodes[ITEMS].count; item++) {
        double squares = ITEM_LENGTH_PRIOR;
        VEC_EACH (rating, &plain_at(plain, ITEMS, item)->ratings)
            squares += pow(residual(plain, rating->other, item, rating->value), 2);
        plain_at(plain, ITEMS, item)->length = sqrt(squares);
    }
    for (uint32_t user = 0; user < plain->nodes[USERS].count; user++) {
        struct plain_node *node = plain_at(plain, USERS, user);
        node->length = sqrt((double)node->ratings.count + USER_LENGTH_PRIOR);
        VEC_EACH (edge, &node->row)
            graph_set(&plain->graph, user, edge->other,
                      fmax(edge->value, graph_weight(&plain->graph, user, edge->other)));
    }
    for (enum axis axis = USERS; axis <= ITEMS; axis++)
        VEC_EACH (node, &plain->nodes[axis])
            if (node->ratings.count > SAMPLE_SIZE)
                qsort_r(node->ratings.items, node->ratings.count, sizeof *node->ratings.items,
                        by_hash_of_id, &plain->ids[across(axis)]);
}

void plain_similarities(const struct plain *plain, enum axis axis, uint32_t node,
                        struct sums *sums) {
    sums_clear(sums);
    const struct plain_node *own = plain_at(plain, axis, node);
    for (size_t k = 0; k < sample_size(own); k++) {
        struct plain_entry mine = own->ratings.items[k];
        const struct plain_node *shared = plain_at(plain, across(axis), mine.other);
        for (size_t p = 0; p < sample_size(shared); p++) {
            struct plain_entry theirs = shared->ratings.items[p];
            if (axis == USERS) {
                double agreement = 5 - 4 * fabs(mine.value - theirs.value);
                sums_add(sums, theirs.other, agreement * agreement * agreement * agreement);
                continue;
            }
            double product = residual(plain, mine.other, node, mine.value) *
                             residual(plain, mine.other, theirs.other, theirs.value);
            sums_add(sums, theirs.other,
                     fabs(product) < PRODUCT_MAX ? product : copysign(PRODUCT_MAX, product));
        }
    }
    sums->values[node] = 0;
    if (!own->ratings.count) return;
    double share_sampled = (double)sample_size(own) / (double)own->ratings.count;
    VEC_EACH (other, &sums->used)
        sums->values[*other] /= share_sampled * own->length * plain_at(plain, axis, *other)->length;
}

void plain_eq6(const struct plain *plain, uint32_t user, double alpha, double *weights) {
    memset(weights, 0, plain->nodes[USERS].count * sizeof *weights);
    VEC_EACH (mine, &plain_at(plain, USERS, user)->ratings)
        VEC_EACH (theirs, &plain_at(plain, ITEMS, mine->other)->ratings)
            weights[theirs->other] += pow(5 - 4 * fabs(mine->value - theirs->value), alpha);
    weights[user] = 0;
}

struct plain_taste plain_taste_open(const struct plain *plain) {
    size_t items = plain->nodes[ITEMS].count;
    return (struct plain_taste){.plain = plain,
                                .similar = sums_open(plain->nodes[USERS].count),
                                .own = sums_open(items),
                                .votes = sums_open(items),
                                .circle_residuals = sums_open(items),
                                .circle_shares = sums_open(items),
                                .finder = circle_finder_open()};
}

void plain_taste_close(struct plain_taste *taste) {
    VEC_FREE(&taste->circle);
    sums_close(&taste->similar);
    sums_close(&taste->own);
    sums_close(&taste->votes);
    sums_close(&taste->circle_residuals);
    sums_close(&taste->circle_shares);
    circle_finder_close(taste->finder);
}

static int most_similar_first(const void *left, const void *right, void *ids) {
    const struct plain_entry *a = left, *b = right;
    if ((float)a->value != (float)b->value) return a->value > b->value ? -1 : 1;
    return strcmp(names_text(ids, a->other), names_text(ids, b->other));
}

static void take_similar_users(struct plain_taste *taste) {
    const struct plain *plain = taste->plain;
    plain_entries *circle = &taste->circle;
    plain_similarities(plain, USERS, taste->user, &taste->similar);
    VEC_EACH (user, &taste->similar.used)
        if (taste->similar.values[*user] > 0)
            VEC_PUSH(circle, (struct plain_entry){*user, taste->similar.values[*user]});
    if (circle->count <= CIRCLE_SIZE) return;
    qsort_r(circle->items, circle->count, sizeof *circle->items, most_similar_first,
            (void *)&plain->ids[USERS]);
    double outside = circle->items[CIRCLE_SIZE].value;
    circle->count = CIRCLE_SIZE;
    if ((float)circle->items[0].value > (float)outside)
        VEC_EACH (member, circle) member->value -= outside;
}

static void find_circle(struct plain_taste *taste) {
    taste->circle.count = 0;
    struct circle found =
        circle_find(taste->finder, &taste->plain->graph, taste->user, CIRCLE_SIZE);
    for (const struct circle_member *close = found.members; found.count--; close++)
        if (close->gen < found.outside_gen * (1 - TIED_SHARE))
            VEC_PUSH(&taste->circle,
                     (struct plain_entry){close->node, 1 / close->gen - 1 / found.outside_gen});
    if (!taste->circle.count) take_similar_users(taste);
    double total = 0;
    VEC_EACH (member, &taste->circle) total += member->value;
    VEC_EACH (member, &taste->circle) member->value /= total;
}

void plain_focus(struct plain_taste *taste, uint32_t user) {
    const struct plain *plain = taste->plain;
    taste->user = user;
    sums_clear(&taste->own);
    sums_clear(&taste->votes);
    sums_clear(&taste->circle_residuals);
    sums_clear(&taste->circle_shares);
    VEC_EACH (rating, &plain_at(plain, USERS, user)->ratings)
        sums_add(&taste->own, rating->other, residual(plain, user, rating->other, rating->value));
    find_circle(taste);
    double like =
        ((float)plain->like_at - plain->scale.low) / (plain->scale.high - plain->scale.low);
    VEC_EACH (member, &taste->circle) {
        const struct plain_node *voter = plain_at(plain, USERS, member->other);
        for (size_t k = 0; k < sample_size(voter); k++) {
            struct plain_entry rating = voter->ratings.items[k];
            double vote = VOTE_FOR_CHOICE + VOTE_FOR_RATING * rating.value +
                          (rating.value >= like ? VOTE_FOR_LIKE : 0);
            sums_add(&taste->votes, rating.other, member->value * vote);
        }
        VEC_EACH (rating, &voter->ratings) {
            sums_add(&taste->circle_shares, rating->other, member->value);
            sums_add(&taste->circle_residuals, rating->other,
                     member->value * residual(plain, member->other, rating->other, rating->value));
        }
    }
}

struct similar_items {
    double mean_residual, familiarity;
};

static struct similar_items ask_similar_items(const struct plain_taste *taste, uint32_t item) {
    double sum = 0, rated = 0, all = 0;
    VEC_EACH (similar, &plain_at(taste->plain, ITEMS, item)->row) {
        double weight = similar->value * similar->value;
        all += weight;
        if (!taste->own.is_used[similar->other]) continue;
        rated += weight;
        sum += weight * taste->own.values[similar->other];
    }
    return (struct similar_items){sum / (rated + ITEMS_PRIOR),
                                  (rated + FAMILIAR_PRIOR) / (all + UNFAMILIAR_PRIOR)};
}

double plain_rating(const struct plain_taste *taste, uint32_t item, const double blend[TERMS]) {
    const struct plain *plain = taste->plain;
    const struct plain_node *user = plain_at(plain, USERS, taste->user);
    const struct plain_node *rated = plain_at(plain, ITEMS, item);
    double along = 0, squares = SLOPE_PRIOR;
    VEC_EACH (rating, &user->ratings) {
        double bias = plain_at(plain, ITEMS, rating->other)->bias / plain->spread;
        along += bias * taste->own.values[rating->other];
        squares += bias * bias;
    }
    double circle_sum = taste->circle_residuals.values[item];
    double circle_share = taste->circle_shares.values[item];
    double correction = blend[TERM_CONSTANT] +
                        blend[TERM_ITEMS] * ask_similar_items(taste, item).mean_residual +
                        blend[TERM_CIRCLE] * circle_sum / (circle_share + CIRCLE_PRIOR);
    double value = plain->mean + (1 + blend[TERM_USER_BIAS]) * user->bias +
                   (1 + blend[TERM_ITEM_BIAS] + blend[TERM_SLOPE] * along / squares) * rated->bias +
                   plain->spread * correction;
    return plain->scale.low + fmin(1, fmax(0, value)) * (plain->scale.high - plain->scale.low);
}

double plain_score(const struct plain_taste *taste, uint32_t item) {
    const struct plain *plain = taste->plain;
    const struct plain_node *node = plain_at(plain, ITEMS, item);
    double own_ratings = (double)plain_at(plain, USERS, taste->user)->ratings.count;
    double votes =
        taste->votes.values[item] + CROWD_VOTES / own_ratings * node->likes / plain->users;
    struct similar_items similar = ask_similar_items(taste, item);
    return votes * pow(similar.familiarity, FAMILIARITY_POWER) *
           exp(RESIDUAL_GAIN * similar.mean_residual) /
           pow((double)node->ratings.count / plain->users, POPULARITY_POWER);
}
