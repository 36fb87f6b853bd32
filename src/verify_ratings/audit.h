/* What the checks of verify.c share. */
#pragma once

#include "recommender/list.h"
#include "recommender/view.h"
#include "verify_ratings/plain.h"

struct audit {
    struct state *state;
    struct plain plain;
    /* The real model, as a query would load it. */
    struct model *model;
    struct taste *taste;
    bool has_lists; /* published ones */
    struct arena arena;
    struct buffer *report;
    size_t differences;
};

PRINTF_LIKE(2, 3) void audit_differs(struct audit *audit, const char *format, ...);

/* The user's published list or, if lists are not being published, the one that a query gives. NULL
 * if there is none. It lasts until the next call. */
const Kith__Recommendations *audit_list_of(struct audit *audit, uint32_t user, bool *published);
/* The number of a listed item. NAME_NONE, and a difference, if it should not be on any list of
 * this user's. */
uint32_t audit_listed_item(struct audit *audit, uint32_t user, const Kith__ScoredItem *listed);
/* To the tolerance of a published list, or else to 1/4000 of the scale. */
void audit_rating(struct audit *audit, uint32_t user, const Kith__ScoredItem *listed,
                  bool published, double expected);

/* Each returns how many it checked. */
size_t audit_rows(struct audit *audit, enum axis axis);
size_t audit_lists(struct audit *audit);
size_t audit_paper(struct audit *audit);
