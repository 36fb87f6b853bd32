/* Adds up what pages and directories change about their host, so that the host gets one letter for
 * a run of them. Zeroed, it is empty. */
#pragma once

#include "base/arena.h"
#include "base/sort.h"
#include "forest/activity.h"
#include "forest/letter.h"

struct ledger {
    uint64_t host;
    struct bytes name; /* empty until a letter tells it */
    struct counts counts;
    struct stamp first_crawl;
    struct window minute;
    struct buffer earlier_minutes;
    keyed_list edges; /* a target host, and a change in the links to it */
    struct arena arena;
};

struct forest;

/* Turns to a host, after sending what there is for another. */
struct ledger *ledger_for(struct forest *forest, uint64_t host);
void ledger_name(struct ledger *ledger, struct bytes name);
/* The activity counters of the minute that holds this time. */
int64_t *ledger_activity(struct ledger *ledger, int64_t time_ms);
/* Sends counts to any host, and clears them. Only the first letter to a host needs its name. */
void ledger_send_counts(struct forest *forest, uint64_t host, struct bytes name,
                        struct stamp first_crawl, struct counts *counts);
/* Sends everything. */
void ledger_flush(struct forest *forest);
void ledger_free(struct ledger *ledger);

/* Counts a link under each variant that it belongs to. */
static inline void count_link_as(struct counts *counts, size_t first, uint32_t tag, int64_t sign) {
    counts_add(counts, by_type(first, VARIANT_ALL, tag_type(tag)), sign);
    if (tag & TAG_STATIC) counts_add(counts, by_type(first, VARIANT_STATIC, tag_type(tag)), sign);
}
