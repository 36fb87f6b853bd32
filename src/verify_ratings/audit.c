#include "verify_ratings/audit.h"

#include "recommender/parameters.h"

enum { DIFFERENCES_SHOWN = 10, QUERY_LIST_SIZE = 10 };

/* The real model works in floats and in fixed point. */
#define ROUNDING 1e-4

void audit_differs(struct audit *audit, const char *format, ...) {
    if (audit->differences++ >= DIFFERENCES_SHOWN) return;
    struct error line;
    ERROR_SET_VARIADIC(&line, format);
    buffer_printf(audit->report, "%s\n", line.text);
}

static const char *id_of(const struct audit *audit, enum axis axis, uint32_t node) {
    return names_text(&audit->plain.ids[axis], node);
}

static void audit_row(struct audit *audit, enum axis axis, uint32_t node, struct sums *sums) {
    double *fresh = sums->values;
    const char *kind = axis == USERS ? "user" : "item";
    const plain_entries *row = &plain_at(&audit->plain, axis, node)->row;
    plain_similarities(&audit->plain, axis, node, sums);
    double slack = (row->count ? 2 * ROW_TOLERANCE * row->items[0].value : 0) + ROUNDING / 10;
    double weakest = INFINITY;
    VEC_EACH (stored, row) {
        bool has_ratings = plain_at(&audit->plain, axis, stored->other)->ratings.count > 0;
        if (!has_ratings || !(fabs(stored->value - fresh[stored->other]) <= slack))
            audit_differs(audit, "%s %s: the weight of %s is stored as %g, but is %g", kind,
                          id_of(audit, axis, node), id_of(audit, axis, stored->other),
                          stored->value, fresh[stored->other]);
        weakest = fmin(weakest, stored->value);
        fresh[stored->other] = 0;
    }
    if (row->count < (axis == USERS ? USER_ROW_SIZE : ITEM_ROW_SIZE)) weakest = 0;
    VEC_EACH (other, &sums->used)
        if (fresh[*other] > weakest + slack)
            audit_differs(audit, "%s %s: %s has the weight %g, but is not stored", kind,
                          id_of(audit, axis, node), id_of(audit, axis, *other), fresh[*other]);
}

size_t audit_rows(struct audit *audit, enum axis axis) {
    struct sums fresh = sums_open(audit->plain.nodes[axis].count);
    size_t weights = 0;
    for (uint32_t node = 0; node < audit->plain.nodes[axis].count; node++) {
        audit_row(audit, axis, node, &fresh);
        weights += plain_at(&audit->plain, axis, node)->row.count;
    }
    sums_close(&fresh);
    return weights;
}

const Kith__Recommendations *audit_list_of(struct audit *audit, uint32_t user, bool *published) {
    arena_reset(&audit->arena);
    struct bytes id = bytes_of(id_of(audit, USERS, user));
    uint32_t partition = state_partition(audit->state, state_hash(audit->state, id));
    const Kith__Recommendations *list =
        state_get(audit->state, &lists_table, partition, id, &kith__recommendations__descriptor,
                  &audit->arena);
    bool rates = plain_at(&audit->plain, USERS, user)->ratings.count > 0;
    *published = list != NULL;
    if (audit->has_lists && *published != rates)
        audit_differs(audit, "user %s has %s", id.data,
                      rates ? "ratings but no list" : "a list but no ratings");
    if (!rates) return NULL;
    return list ? list
                : list_compute(audit->taste, matrix_find(&audit->model->matrix, USERS, id),
                               QUERY_LIST_SIZE, &audit->arena);
}

static bool is_hidden(const struct plain_node *user, uint32_t item) {
    VEC_EACH (hidden, &user->hidden)
        if (*hidden == item) return true;
    return false;
}

uint32_t audit_listed_item(struct audit *audit, uint32_t user, const Kith__ScoredItem *listed) {
    const struct plain_node *node = plain_at(&audit->plain, USERS, user);
    uint32_t item = names_find(&audit->plain.ids[ITEMS], bytes_of(listed->item));
    bool allowed = item != NAME_NONE && plain_at(&audit->plain, ITEMS, item)->ratings.count &&
                   !is_hidden(node, item);
    VEC_EACH (rating, &node->ratings) allowed &= rating->other != item;
    if (allowed) return item;
    audit_differs(audit, "user %s: the list has %s, which is rated, hidden or gone",
                  id_of(audit, USERS, user), listed->item);
    return NAME_NONE;
}

void audit_rating(struct audit *audit, uint32_t user, const Kith__ScoredItem *listed,
                  bool published, double expected) {
    struct scale scale = audit->plain.scale;
    double slack = (0.00025 + (published ? LIST_RATING_TOLERANCE : 0)) * (scale.high - scale.low);
    if (!(fabs(listed->rating - expected) <= slack + 1e-6 * fabs(expected)))
        audit_differs(audit, "user %s: the rating of %s is predicted as %g, but should be %g",
                      id_of(audit, USERS, user), listed->item, listed->rating, expected);
}

/* Keeps the highest `count` in order. */
static void offer(plain_entries *highest, size_t count, struct plain_entry entry) {
    size_t at = highest->count;
    VEC_PUSH(highest, entry);
    for (; at > 0 && highest->items[at - 1].value < entry.value; at--)
        highest->items[at] = highest->items[at - 1];
    highest->items[at] = entry;
    if (highest->count > count) highest->count = count;
}

static bool may_be_listed(const struct plain_taste *taste, struct plain_entry item) {
    return item.value > ROUNDING / 100 && !taste->own.is_used[item.other] &&
           !is_hidden(plain_at(taste->plain, USERS, taste->user), item.other);
}

/* `open` has the `size` + 1 highest items by votes or likes, and is freed. One that is above the
 * last with room to spare is surely on the shortlist. Then it must be on the list too, unless its
 * score is below `lowest_score`. */
static void audit_shortlist(struct audit *audit, const struct plain_taste *taste,
                            plain_entries open, size_t size, const struct map *listed,
                            double lowest_score) {
    double cut = open.count > size ? open.items[size].value * (1 + ROUNDING) : 0;
    VEC_EACH (hopeful, &open) {
        if (hopeful->value <= cut) break;
        double score = plain_score(taste, hopeful->other);
        if (!map_find(listed, hopeful->other) && score > lowest_score * (1 + 10 * ROUNDING))
            audit_differs(audit, "user %s: %s has the score %g, but is not on the list",
                          id_of(audit, USERS, taste->user), id_of(audit, ITEMS, hopeful->other),
                          score);
    }
    VEC_FREE(&open);
}

static void audit_list(struct audit *audit, const struct plain_taste *taste,
                       const plain_entries *by_likes, const Kith__Recommendations *list,
                       bool published) {
    struct map listed = {0};
    double previous = list->n_items ? INFINITY : 0;
    double slack = 10 * ROUNDING + (published ? LIST_SCORE_TOLERANCE : 0);
    for (size_t k = 0; k < list->n_items; k++) {
        uint32_t item = audit_listed_item(audit, taste->user, list->items[k]);
        if (item == NAME_NONE) continue;
        audit_rating(audit, taste->user, list->items[k], published,
                     plain_rating(taste, item, audit->model->blend.timeless));
        double score = plain_score(taste, item), tiny = ROUNDING / 100;
        if (!(fabs(list->items[k]->score - score) <= slack * score + tiny) ||
            map_find(&listed, item) || score > previous * (1 + 10 * ROUNDING) + tiny)
            audit_differs(audit, "user %s: %s is at rank %zu with the score %g, but has %g",
                          list->user, list->items[k]->item, k + 1, list->items[k]->score, score);
        map_put(&listed, item);
        previous = score;
    }
    plain_entries voted = {0}, liked = {0};
    VEC_EACH (item, &taste->votes.used) {
        struct plain_entry entry = {*item, taste->votes.values[*item]};
        if (may_be_listed(taste, entry)) offer(&voted, SHORTLIST_MIN + 1, entry);
    }
    for (size_t k = 0; k < by_likes->count && liked.count <= FAVOURITES_MIN; k++)
        if (may_be_listed(taste, by_likes->items[k])) VEC_PUSH(&liked, by_likes->items[k]);
    audit_shortlist(audit, taste, voted, SHORTLIST_MIN, &listed, previous);
    audit_shortlist(audit, taste, liked, FAVOURITES_MIN, &listed, previous);
    map_free(&listed);
}

static int highest_first(const void *left, const void *right) {
    const struct plain_entry *a = left, *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

size_t audit_lists(struct audit *audit) {
    const struct plain *plain = &audit->plain;
    struct plain_taste taste = plain_taste_open(plain);
    plain_entries by_likes = {0};
    for (uint32_t item = 0; item < plain->nodes[ITEMS].count; item++)
        if (plain_at(plain, ITEMS, item)->likes > 0)
            VEC_PUSH(&by_likes, (struct plain_entry){item, plain_at(plain, ITEMS, item)->likes});
    if (by_likes.count)
        qsort(by_likes.items, by_likes.count, sizeof *by_likes.items, highest_first);
    size_t lists = 0;
    for (uint32_t user = 0; user < plain->nodes[USERS].count; user++) {
        bool published;
        const Kith__Recommendations *list = audit_list_of(audit, user, &published);
        if (!list) continue;
        plain_focus(&taste, user);
        audit_list(audit, &taste, &by_likes, list, published);
        lists++;
    }
    VEC_FREE(&by_likes);
    plain_taste_close(&taste);
    return lists;
}
