/* A directory with a known URL in it or below it. Its value is two sets of packed counts: all that
 * it has been told, and the part of that which it has not yet told its parent. */
#pragma once

#include "forest/counters.h"
#include "forest/tally.h"

/* Stored. All but the first count the directory's whole subtree. */
enum directory_counter {
    DIRECTORY_SUBDIRECTORIES = 0,
    DIRECTORY_PAGES = 1,
    DIRECTORY_LINKS = 2, /* + type */
    DIRECTORY_LEVELS = 8,
    DIRECTORY_LEVEL_STEP = 4,
    DIRECTORY_PAGE_COUNTERS = DIRECTORY_LEVELS + DIRECTORY_LEVEL_STEP, /* what a page can change */
};

/* Known URLs, `level` directories down. */
static inline size_t level_urls(size_t level, size_t variant) {
    return DIRECTORY_LEVELS + level * DIRECTORY_LEVEL_STEP + variant;
}

/* Links from the pages there to other URLs of the host. */
static inline size_t level_links(size_t level, size_t variant) {
    return level_urls(level, variant) + VARIANTS;
}

/* Directories sort deepest first, so that one pass in key order carries all changes to the root. */
uint64_t directory_id(uint64_t host, struct bytes path);

extern const struct node_type directory_type;

/* Tells a page's directory what changed, if anything did. */
void directory_tell(struct forest *forest, const struct node *page,
                    const int64_t changes[DIRECTORY_PAGE_COUNTERS]);
