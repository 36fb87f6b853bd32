/* Markers: events whose effect can be recognised on an output topic. */
#pragma once

#include "base/names.h"
#include "cluster/client.h"
#include "events/event.h"

/* A host or a user. */
struct subject {
    /* When each of its markers was due. The first `answered` have shown their effect. */
    VEC(double) due_s;
    size_t answered;
    /* For a user: the head of the newest list, and the item that the last marker rated. */
    char *best_item, *rated_item;
};

struct markers {
    struct names names;
    VEC(struct subject) subjects; /* by the number of the name */
    size_t turn;
    int64_t run_id;
    struct arena arena; /* reset after each call below */
};

struct marker_kind {
    const struct topic *input;
    /* Fills in the next marker and returns its subject, or NULL if none can be sent now. */
    struct subject *(*make)(struct markers *markers, union event *event);
    /* Returns the output record's subject, if any, and sets how many of its markers it answers. */
    struct subject *(*read)(struct markers *markers, const struct delivery *record,
                            size_t *answered);
};

/* A new page, answered by its host's count of pages. */
extern const struct marker_kind page_markers;
/* A user rates the head of their own list, and is answered by a list without that item. */
extern const struct marker_kind rating_markers;

/* Adds the subject if it is new. It lasts until the next call. */
static inline struct subject *markers_subject(struct markers *markers, struct bytes name) {
    uint32_t number = names_add(&markers->names, name);
    if (number == markers->subjects.count) VEC_PUSH(&markers->subjects, (struct subject){0});
    return &markers->subjects.items[number];
}
