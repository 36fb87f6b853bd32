/* What a node has at hand while it receives letters. */
#pragma once

#include "base/sort.h"
#include "forest/credits.h"
#include "forest/ledger.h"
#include "forest/outbox.h"
#include "forest/page.h"
#include "forest/shard_store.h"
#include "forest/tally.h"

typedef VEC(struct shard *) shard_list;

struct link_event {
    struct target target;
    struct stamp stamp;
};

/* The letters of one node. */
struct group {
    struct node *node;
    uint32_t start, count;
};

/* The shard that is receiving, and its keys. Zeroed, there is none. */
struct visit {
    enum shelf_name shelf;
    struct node_key lowest, end;
    struct buffer *inbox;
};

struct forest {
    struct task *task;
    bool slash_as_file;
    uint32_t directory_levels;
    /* Traffic is live and nothing is waiting, so every change is passed on at once. */
    bool eager;

    struct shelf shelves[SHELVES];
    shard_list ready[SHELVES]; /* shards with new letters */
    struct shard_store store;  /* nodes log their changes to store.log */
    struct visit visit;
    struct buffer unsorted; /* letters for the partition's other shards */
    struct outbox outbox;
    struct ledger ledger;
    struct credits credits;
    /* What is still to be sent to the totals. */
    struct counts total;
    struct windows minutes;

    /* Scratch, for the node that is receiving. */
    struct counts counts[2];
    struct windows hours;
    struct buffer value;
    struct arena arena;
    keyed_list order;
    VEC(struct link) changes;
    VEC(struct link_event) events;

    /* The scheduler's, in schedule.c and visit.c. */
    shard_list touched[SHELVES];
    struct node_key cursors[SHELVES];
    enum shelf_name turn;
    unsigned passes; /* over that shelf */
    bool cache_full, has_worked;
    size_t mail_bytes_max, allowance_bytes, spent_bytes, commits, last_letter_commit;
    VEC(struct letter) letters, grouped;
    VEC(struct group) groups;
    node_list addressees;
    keyed_list group_order;
};

/* A letter being written: add its body to `out`, and end it before starting another. */
struct draft {
    struct buffer *out;
    size_t start;
};

static inline struct draft draft_begin(struct forest *forest, enum letter_kind kind,
                                       struct node_key to, struct bytes text) {
    const struct visit *visit = &forest->visit;
    struct buffer *out = state_partition(forest->task->state, to.host) != forest->task->partition
                             ? outbox_for(&forest->outbox, to.host)
                         : letter_shelf(kind) == visit->shelf && !key_before(to, visit->lowest) &&
                                 key_before(to, visit->end)
                             ? visit->inbox
                             : &forest->unsorted;
    return (struct draft){out, letter_begin(out, kind, to, text)};
}

static inline void draft_end(struct draft draft) {
    letter_end(draft.out, draft.start);
}

/* Stores forest->value in a tally. If that is `news`, it is published now or by a sweep. */
static inline void set_and_publish(struct forest *forest, const struct node_type *type,
                                   struct node *node, bool news, bool sweeping) {
    bool now = forest->eager || sweeping;
    node->due |= news && now;
    node->unreported = news && !now;
    tally_set(&forest->store.log, type, node, buffer_bytes(&forest->value));
}

/* In sorting.c: these put letters for this partition in their shards' inboxes. */
void sort_letters(struct forest *forest, struct bytes letters);
void sort_own_letters(struct forest *forest);

/* In visit.c, for a loaded shard: applies its inbox, until that stays empty. */
void shard_deliver(struct forest *forest, struct shelf *shelf, struct shard *shard);
/* Has each of its unreported nodes report, which may put letters in its inbox. */
void shard_sweep(struct forest *forest, struct shelf *shelf, struct shard *shard);
