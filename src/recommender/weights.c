#include "recommender/weights.h"

#include <math.h>

enum { ENTRY_BYTES = sizeof(uint32_t) + sizeof(float) };

struct cells row_create(const struct scored *entries, size_t count) {
    if (count == 0) return (struct cells){0};
    uint32_t *others = memory_resize(NULL, count, ENTRY_BYTES);
    float *values = (float *)(others + count);
    for (size_t k = 0; k < count; k++) {
        others[k] = entries[k].node;
        values[k] = entries[k].score;
    }
    return (struct cells){others, values, (uint32_t)count};
}

bool row_matches(struct cells row, const struct scored *entries, size_t count,
                 struct accumulator *totals) {
    if (row.count != count) return false;
    for (uint32_t k = 0; k < count; k++) totals->sums[row.others[k]] = (int32_t)k + 1;
    bool matches = true;
    for (size_t k = 0; k < count && matches; k++) {
        int32_t place = totals->sums[entries[k].node];
        matches = place &&
                  fabsf(row.values[place - 1] - entries[k].score) <= ROW_TOLERANCE * row.values[0];
    }
    for (uint32_t k = 0; k < count; k++) totals->sums[row.others[k]] = 0;
    return matches;
}

static void set_edge(struct weights *weights, uint32_t user, uint32_t other, float weight) {
    struct cells back = weights_row(weights, USERS, other);
    uint32_t at = index_of(back.others, back.count, user);
    if (at < back.count && back.values[at] > weight) weight = back.values[at];
    graph_set(&weights->graph, user, other, weight);
}

void weights_set(struct weights *weights, enum axis axis, uint32_t node, struct cells row) {
    struct cells old = weights_row(weights, axis, node);
    if (axis == USERS) {
        for (uint32_t k = 0; k < old.count; k++)
            if (index_of(row.others, row.count, old.others[k]) == row.count)
                set_edge(weights, node, old.others[k], 0);
        for (uint32_t k = 0; k < row.count; k++)
            set_edge(weights, node, row.others[k], row.values[k]);
    }
    weights->row_bytes += ((size_t)row.count - old.count) * ENTRY_BYTES;
    free((void *)old.others);
    weights->rows[axis].items[node] = row;
}

void weights_free(struct weights *weights) {
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        VEC_EACH (row, &weights->rows[axis]) free((void *)row->others);
        VEC_FREE(&weights->rows[axis]);
    }
    graph_free(&weights->graph);
}
