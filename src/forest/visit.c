/* Hands a shard's letters to its nodes, all of a node's at once. */
#include "forest/context.h"

/* Bounds the scratch memory. A hub's list is moved once for this many letters. */
enum { LETTERS_AT_ONCE = 8 << 10 };

static void visit_node(struct forest *forest, struct shelf *shelf, struct shard *shard,
                       struct node *node, const struct letter *letters, size_t count) {
    bool was_due = node->due;
    shard->unreported -= node->unreported;
    shelf->type->receive(forest, node, letters, count);
    shard->unreported += node->unreported;
    if (node->due && !was_due) VEC_PUSH(&shard->due, node);
}

/* Finds or creates each letter's node. Nodes lie all over memory, so this pass and the next each
 * ask ahead for what the following one reads, and the waits overlap. */
static void find_nodes(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    forest->addressees.count = 0;
    VEC_EACH (letter, &forest->letters) {
        struct node *node = shard_find(shard, letter->to);
        if (!node) node = shard_add_node(shelf, shard, letter->to, letter->text);
        prefetch_bytes(node, shelf->type->size + CACHE_LINE_BYTES);
        VEC_PUSH(&forest->addressees, node);
    }
}

static void form_groups(struct forest *forest, const struct shelf *shelf) {
    forest->groups.count = 0;
    VEC_EACH (addressee, &forest->addressees) {
        struct node *node = *addressee;
        if (node->group == 0) {
            VEC_PUSH(&forest->groups, (struct group){.node = node});
            node->group = (uint32_t)forest->groups.count;
            shelf->type->prefetch(node,
                                  forest->letters.items + (addressee - forest->addressees.items));
        }
        forest->groups.items[node->group - 1].count++;
    }
}

/* Puts each group's letters together, and the groups of a host next to each other. */
static void arrange_groups(struct forest *forest) {
    uint32_t end = 0;
    bool one_host = true;
    forest->group_order.count = 0;
    VEC_EACH (group, &forest->groups) {
        group->start = end += group->count;
        VEC_PUSH(&forest->group_order,
                 (struct keyed){group->node->key.host, forest->group_order.count});
        one_host &= group->node->key.host == forest->group_order.items[0].key;
    }
    if (!one_host) keyed_sort(&forest->group_order);
    VEC_RESERVE(&forest->grouped, end);
    for (size_t i = end; i-- > 0;) {
        struct group *group = &forest->groups.items[forest->addressees.items[i]->group - 1];
        forest->grouped.items[--group->start] = forest->letters.items[i];
    }
}

static void deliver_some(struct forest *forest, struct shelf *shelf, struct shard *shard,
                         struct bytes *letters) {
    forest->letters.count = 0;
    while (letters->size && forest->letters.count < LETTERS_AT_ONCE) {
        struct letter letter = letter_take(letters);
        shard_prefetch_slot(shard, letter.to);
        VEC_PUSH(&forest->letters, letter);
    }
    find_nodes(forest, shelf, shard);
    form_groups(forest, shelf);
    arrange_groups(forest);
    VEC_EACH (place, &forest->group_order) {
        const struct group *group = &forest->groups.items[place->value];
        group->node->group = 0;
        visit_node(forest, shelf, shard, group->node, forest->grouped.items + group->start,
                   group->count);
    }
    sort_own_letters(forest);
}

static void begin_visit(struct forest *forest, const struct shelf *shelf, struct shard *shard) {
    size_t next = shelf_place(shelf, shard->lowest) + 1;
    struct node_key end = next < shelf->entries.count ? shelf->entries.items[next].lowest
                                                      : (struct node_key){UINT64_MAX, UINT64_MAX};
    forest->visit = (struct visit){shelf->name, shard->lowest, end, &shard->inbox};
    forest->store.log.nodes = shard->numbered;
    forest->store.log.muted = shard->unlogged;
    forest->store.log.heap = &shard->heap;
}

static void end_visit(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    forest->visit = (struct visit){0};
    sort_own_letters(forest);
    segment_finish(&forest->store.log, &shard->changes);
    shard->numbered = forest->store.log.nodes;
    shard_set_flags(shelf, shard, false, shard->unreported > 0);
    shard_weigh(shelf, shard);
}

void shard_deliver(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    begin_visit(forest, shelf, shard);
    while (shard->inbox.size) {
        struct buffer inbox = shard->inbox;
        shard->inbox = (struct buffer){0};
        for (struct bytes letters = buffer_bytes(&inbox); letters.size;)
            deliver_some(forest, shelf, shard, &letters);
        buffer_free(&inbox);
    }
    end_visit(forest, shelf, shard);
}

void shard_sweep(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    begin_visit(forest, shelf, shard);
    VEC_EACH (node, &shard->nodes)
        if ((*node)->unreported) visit_node(forest, shelf, shard, *node, NULL, 0);
    end_visit(forest, shelf, shard);
}
