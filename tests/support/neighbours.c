#include "support/neighbours.h"

#include <math.h>
#include <stdio.h>

#include "base/names.h"

enum { NEIGHBOURS = 50 };

struct entry {
    uint32_t other;
    double value;
};

typedef VEC(struct entry) entries;

struct side {
    struct names names;
    VEC(entries) lists;
};

static uint32_t number_of(struct side *side, const char *name) {
    uint32_t number = names_add(&side->names, bytes_of(name));
    if (number == side->lists.count) VEC_PUSH(&side->lists, (entries){0});
    return number;
}

static void free_side(struct side *side) {
    VEC_EACH (list, &side->lists) VEC_FREE(list);
    VEC_FREE(&side->lists);
    names_free(&side->names);
}

/* Returns the range of the ratings. */
static double read_ratings(const char *path, struct side *users, struct side *items) {
    FILE *file = fopen(path, "r");
    if (!file) perror(path), exit(1);
    double low = INFINITY, high = -INFINITY;
    for (char line[256]; fgets(line, sizeof line, file);) {
        char *user_name = strtok(line, "\t,:"), *item_name = strtok(NULL, "\t,:");
        char *text = strtok(NULL, "\t,:"), *end = text;
        double rating = text ? strtod(text, &end) : 0;
        if (end == text) continue;
        uint32_t user = number_of(users, user_name), item = number_of(items, item_name);
        VEC_PUSH(&users->lists.items[user], (struct entry){item, rating});
        VEC_PUSH(&items->lists.items[item], (struct entry){user, rating});
        low = fmin(low, rating);
        high = fmax(high, rating);
    }
    fclose(file);
    return high - low;
}

static int larger_first(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

struct graph neighbour_graph(const char *path) {
    struct side users = {0}, items = {0};
    double slope = 4 / read_ratings(path, &users, &items);
    uint32_t count = names_count(&users.names);
    struct graph graph = {0};
    struct entry *similar = NEW_ARRAY(struct entry, count);
    for (uint32_t user = 0; user < count; user++) {
        for (uint32_t i = 0; i < count; i++) similar[i] = (struct entry){i, 0};
        VEC_EACH (own, &users.lists.items[user]) {
            VEC_EACH (theirs, &items.lists.items[own->other]) {
                double agreement = 5 - slope * fabs(own->value - theirs->value);
                similar[theirs->other].value += agreement * agreement * (agreement * agreement);
            }
        }
        similar[user].value = 0;
        for (uint32_t i = 0; i < count; i++)
            similar[i].value /=
                sqrt((double)(users.lists.items[user].count * users.lists.items[i].count));
        qsort(similar, count, sizeof *similar, larger_first);
        for (uint32_t i = 0; i < NEIGHBOURS && i < count && similar[i].value > 0; i++)
            graph_set(&graph, user, similar[i].other, similar[i].value);
    }
    free(similar);
    free_side(&users);
    free_side(&items);
    return graph;
}
