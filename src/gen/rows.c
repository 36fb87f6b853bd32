#include "gen/rows.h"

#include <math.h>

enum { DEGREE_CLASSES = 512 };

uint32_t *rows_new_index(const struct graph *graph) {
    uint32_t *row_of = memory_resize(NULL, graph->nodes.count, sizeof *row_of);
    return memset(row_of, 0xff, graph->nodes.count * sizeof *row_of);
}

static size_t degree_class(const struct graph *graph, uint32_t node) {
    uint32_t degree = graph->nodes.items[node].degree;
    return degree < DEGREE_CLASSES ? DEGREE_CLASSES - 1 - degree : 0;
}

/* Rows go by falling degree, then outwards from `first`. Short rows of one length then follow each
 * other, so the processor predicts where each ends, and seldom waits for the row before. */
static void choose_order(struct rows *rows, const struct graph *graph, uint32_t first,
                         uint32_t *row_of) {
    VEC(uint32_t) found = {0};
    uint32_t class_starts[DEGREE_CLASSES + 1] = {0};
    VEC_PUSH(&found, first);
    row_of[first] = 0;
    for (size_t next = 0; next < found.count; next++) {
        const struct graph_node *node = &graph->nodes.items[found.items[next]];
        class_starts[degree_class(graph, found.items[next]) + 1]++;
        rows->arcs += node->degree;
        for (uint32_t i = 0; i < node->degree && found.count < graph->nodes.count; i++) {
            if (row_of[node->neighbours[i]] != ROW_NONE) continue;
            row_of[node->neighbours[i]] = 0;
            VEC_PUSH(&found, node->neighbours[i]);
        }
    }
    for (size_t i = 1; i < DEGREE_CLASSES; i++) class_starts[i] += class_starts[i - 1];
    rows->count = (uint32_t)found.count;
    rows->first_leaf = class_starts[DEGREE_CLASSES - 2];
    rows->nodes = NEW_ARRAY(uint32_t, rows->count);
    VEC_EACH (node, &found) {
        row_of[*node] = class_starts[degree_class(graph, *node)]++;
        rows->nodes[row_of[*node]] = *node;
    }
    VEC_FREE(&found);
}

static void count_leaves(struct rows *rows) {
    for (uint32_t leaf = rows->first_leaf; rows->count > 1 && leaf < rows->count; leaf++) {
        uint32_t stem = rows->neighbours[rows->starts[leaf]];
        struct row_strength *strength = &rows->strengths[stem];
        if (stem >= rows->first_leaf || strength->leaves > 0) continue;
        *strength = (struct row_strength){0};
        for (size_t at = rows->starts[stem]; at < rows->starts[stem + 1]; at++) {
            bool to_leaf = rows->neighbours[at] >= rows->first_leaf;
            *(to_leaf ? &strength->to_leaves : &strength->inner) += rows->rough_weights[at];
            if (to_leaf) strength->leaves++;
        }
    }
}

struct rows *rows_begin(const struct graph *graph, uint32_t node, uint32_t *row_of) {
    struct rows *rows = NEW(struct rows);
    choose_order(rows, graph, node, row_of);
    rows->starts = NEW_ARRAY(size_t, (size_t)rows->count + 1);
    rows->strengths = NEW_ARRAY(struct row_strength, rows->count);
    rows->neighbours = memory_resize(NULL, rows->arcs + ROWS_PADDING, sizeof(uint32_t));
    rows->weights = memory_resize(NULL, rows->arcs + ROWS_PADDING, sizeof(double));
    rows->rough_weights = memory_resize(NULL, rows->arcs + ROWS_PADDING, sizeof(float));
    for (size_t at = rows->arcs; at < rows->arcs + ROWS_PADDING; at++) {
        rows->neighbours[at] = 0;
        rows->weights[at] = rows->rough_weights[at] = 1;
    }
    rows->suits_floats = true;
    return rows;
}

bool rows_copy_slice(struct rows *rows, const struct graph *graph, const uint32_t *row_of,
                     size_t arcs_max) {
    double lightest = INFINITY, heaviest = 0;
    size_t first = rows->starts[rows->copied], at = first;
    while (rows->copied < rows->count && at - first < arcs_max) {
        uint32_t row = rows->copied++;
        const struct graph_node node = graph->nodes.items[rows->nodes[row]];
        for (uint32_t i = 0; i < node.degree; i++, at++) {
            double weight = node.weights[i];
            rows->neighbours[at] = row_of[node.neighbours[i]];
            rows->weights[at] = weight;
            rows->rough_weights[at] = (float)weight;
            lightest = weight < lightest ? weight : lightest;
        }
        heaviest = node.strength > heaviest ? node.strength : heaviest;
        rows->strengths[row] = (struct row_strength){(float)node.strength, 0, 0};
        rows->starts[row + 1] = at;
    }
    rows->suits_floats &= weights_suit_floats(lightest, heaviest);
    if (rows->copied < rows->count) return false;
    count_leaves(rows);
    return true;
}

struct rows *rows_open(const struct graph *graph, uint32_t node, uint32_t *row_of) {
    struct rows *rows = rows_begin(graph, node, row_of);
    rows_copy_slice(rows, graph, row_of, SIZE_MAX);
    return rows;
}

void rows_close(struct rows *rows) {
    if (!rows) return;
    free(rows->nodes);
    free(rows->starts);
    free(rows->neighbours);
    free(rows->weights);
    free(rows->rough_weights);
    free(rows->strengths);
    free(rows);
}
