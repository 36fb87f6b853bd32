#include "forest/edges.h"

#include "forest/context.h"
#include "hosts/table.h"

enum { BLOCK_EDGES_MAX = 256 };

/* The value of a block that was replaced. It is too short for an edge. */
static const struct bytes replaced = {"", 1};

struct bytes edges_of(const struct node *block) {
    return tally_value(block).size == replaced.size ? bytes_of("") : tally_value(block);
}

static void add_edges(struct buffer *out, const struct keyed *edges, size_t count) {
    for (size_t i = 0; i < count; i++)
        edge_add(out, (struct edge){edges[i].key, (int64_t)edges[i].value});
}

void edges_send(struct forest *forest, struct node_key block, const struct keyed *changes,
                size_t count) {
    if (count == 0) return;
    struct draft draft = draft_begin(forest, LETTER_EDGES, block, bytes_of(""));
    add_edges(draft.out, changes, count);
    draft_end(draft);
}

static void gather(keyed_list *edges, struct bytes run) {
    while (run.size) {
        struct edge edge = edge_take(&run);
        VEC_PUSH(edges, (struct keyed){edge.target, (uint64_t)edge.links});
    }
}

void edges_sum(keyed_list *edges) {
    keyed_sort(edges);
    size_t kept = 0;
    VEC_EACH (edge, edges) {
        if (kept && edges->items[kept - 1].key == edge->key)
            edges->items[kept - 1].value += edge->value;
        else
            edges->items[kept++] = *edge;
        kept -= edges->items[kept - 1].value == 0;
    }
    edges->count = kept;
}

static void send_to_children(struct forest *forest, struct node_key block,
                             const keyed_list *edges) {
    for (size_t start = 0, end = 0; start < edges->count; start = end) {
        uint64_t child = block_child(block.id, edges->items[start].key);
        while (end < edges->count && block_child(block.id, edges->items[end].key) == child) end++;
        edges_send(forest, (struct node_key){block.host, child}, edges->items + start, end - start);
    }
}

static void receive(struct forest *forest, struct node *node, const struct letter *letters,
                    size_t count) {
    keyed_list *edges = &forest->order;
    edges->count = 0;
    gather(edges, edges_of(node));
    bool had_row = edges->count > 0, was_replaced = tally_value(node).size == replaced.size;
    for (size_t i = 0; i < count; i++) gather(edges, letters[i].body);
    edges_sum(edges);
    forest->value.size = 0;
    if (was_replaced || edges->count > BLOCK_EDGES_MAX) {
        send_to_children(forest, node->key, edges);
        if (was_replaced && count) return;
        buffer_add(&forest->value, replaced);
        set_and_publish(forest, &edge_block_type, node, had_row || node->unreported, count == 0);
    } else {
        add_edges(&forest->value, edges->items, edges->count);
        set_and_publish(forest, &edge_block_type, node, true, count == 0);
    }
}

static void publish(struct forest *forest, struct node *node) {
    uint64_t targets[BLOCK_EDGES_MAX], links[BLOCK_EDGES_MAX];
    Kith__EdgeBlock row = KITH__EDGE_BLOCK__INIT;
    row.targets = targets;
    row.links = links;
    for (struct bytes run = edges_of(node); run.size; row.n_links = ++row.n_targets) {
        struct edge edge = edge_take(&run);
        INVARIANT(row.n_targets < BLOCK_EDGES_MAX);
        targets[row.n_targets] = edge.target;
        links[row.n_targets] = (uint64_t)edge.links;
    }
    char key[EDGE_BLOCK_KEY_BYTES];
    store_be64(key, node->key.host);
    store_be64(key + 8, node->key.id);
    task_put(forest->task, &host_graph_table, bytes_at(key, sizeof key),
             row.n_targets ? &row.base : NULL);
}

const struct node_type edge_block_type = {
    .size = sizeof(struct tally),
    .receive = receive,
    .publish = publish,
    .write = tally_write,
    .prefetch = tally_prefetch,
    .read = tally_read,
};
