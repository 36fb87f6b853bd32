#include "edges/network.h"

#include "base/ascii.h"
#include "base/limits.h"
#include "base/text.h"
#include "edges/gml.h"
#include "edges/list.h"
#include "events/values.h"

static bool weight_in_range(double weight) {
    return weight >= GRAPH_WEIGHT_MIN && weight <= GRAPH_WEIGHT_MAX;
}

/* Whether a number is written as zero, and is not just too small for a double. */
static bool spells_zero(struct bytes text) {
    for (size_t i = 0; i < text.size && ascii_lower(text.data[i]) != 'e'; i++)
        if (text.data[i] >= '1' && text.data[i] <= '9') return false;
    return true;
}

static const char *weight_fault(struct bytes text, bool decimal_comma, double *weight) {
    if (number_parse(text, decimal_comma, weight)) {
        if (*weight < 0) return "is negative";
        if (weight_in_range(*weight) || spells_zero(text)) return NULL;
        return "is outside the range of 1e-60 to 1e60";
    }
    if (number_parse(text, true, weight))
        return "is ambiguous; write decimals with a point, and thousands with no comma";
    return "is not a finite number";
}

bool weight_parse(struct bytes text, bool decimal_comma, double *weight, struct error *error) {
    const char *fault = weight_fault(text, decimal_comma, weight);
    return !fault || FAIL(error, "the weight \"%.*s\" %s", EXCERPT_ARG(text), fault);
}

bool network_node(struct network *network, struct bytes name, uint32_t *node, struct error *error) {
    if (name.size == 0) return FAIL(error, "a node has no name");
    if (name.size > URL_BYTES_MAX)
        return FAIL(error, "a name is longer than the limit of %d bytes", URL_BYTES_MAX);
    if (memchr(name.data, 0, name.size)) return FAIL(error, "a name holds a zero byte");
    *node = names_add(&network->names, name);
    if (*node < graph_node_count(&network->graph)) return true;
    graph_grow(&network->graph, *node + 1);
    return text_is_utf8(name) || FAIL(error, "the name \"%.*s\" is not UTF-8", EXCERPT_ARG(name));
}

void network_add_edge(struct network *network, uint32_t a, uint32_t b, double weight) {
    network->self_loops += a == b;
    if (a != b && weight != 0) VEC_PUSH(&network->edges, (struct network_edge){a, b, weight});
}

static bool add_listed(void *argument, const struct listed_edge *edge, struct error *error) {
    uint32_t a, b;
    if (!network_node(argument, edge->a, &a, error) || !network_node(argument, edge->b, &b, error))
        return false;
    network_add_edge(argument, a, b, edge->weight);
    return true;
}

static double unchanged(double sum) {
    return sum;
}

/* All at once, which is several times quicker than searching a row for each edge. */
static void build_graph(struct network *network) {
    uint32_t count = names_count(&network->names), *degrees = NEW_ARRAY(uint32_t, count);
    VEC_EACH (edge, &network->edges) degrees[edge->a]++, degrees[edge->b]++;
    graph_free(&network->graph);
    network->graph = graph_with_room(degrees, count);
    free(degrees);
    VEC_EACH (edge, &network->edges) graph_heap_up(&network->graph, edge->a, edge->b, edge->weight);
    for (uint32_t next = 0; next < count;)
        next = graph_sum_up(&network->graph, next, UINT32_MAX, unchanged);
    network->repeats = network->edges.count - network->graph.arcs / 2;
    VEC_FREE(&network->edges);
}

static bool check_sums(const struct network *network, struct error *error) {
    for (uint32_t a = 0; a < graph_node_count(&network->graph); a++) {
        const struct graph_node *node = graph_node(&network->graph, a);
        for (uint32_t i = 0; node->strength > GRAPH_WEIGHT_MAX && i < node->degree; i++)
            if (!weight_in_range(node->weights[i]))
                return FAIL(error,
                            "the weights between \"%.80s\" and \"%.80s\" add up to over 1e60",
                            names_text(&network->names, a),
                            names_text(&network->names, node->neighbours[i]));
    }
    return true;
}

bool network_read(struct network *network, struct bytes text, struct error *error) {
    bool read = gml_recognises(text)
                    ? gml_read(text, network, error)
                    : edge_list_read(text, add_listed, network, &network->header_line, error);
    if (read) build_graph(network);
    return read && check_sums(network, error);
}

void network_free(struct network *network) {
    graph_free(&network->graph);
    names_free(&network->names);
    VEC_FREE(&network->edges);
}
