/* The facts of a crawl, which are its URLs, their status and their outlinks, and a slow and obvious
 * recount of them. It shares the counters' numbering with the operators, and none of their logic.
 */
#pragma once

#include "base/arena.h"
#include "forest/page.h"

struct url_fact {
    struct node_key key;
    const char *path;
    enum page_status status;
    uint32_t indegree[VARIANTS];
    size_t first_link; /* its links end where the next URL's start */
    /* Order-free sums over the inlinks: as stored, and as the outlinks imply. */
    uint64_t stored_inlinks, implied_inlinks;
};

struct facts {
    bool slash_as_file;
    /* In the order of their keys, and then one more that only ends the links. */
    VEC(struct url_fact) urls;
    VEC(uint32_t) targets; /* places in `urls`, ascending for each source */
    size_t missing_targets;
    struct arena arena;
};

struct facts facts_load(struct state *state);
void facts_free(struct facts *facts);

struct plain_directory {
    const char *path;
    struct plain_directory *parent;
    size_t depth, height;
    int64_t subdirectories, subtree_pages, subtree_links[LINK_TYPES];
    int64_t own_links[VARIANTS];
    int64_t (*urls_below)[VARIANTS]; /* for each level from 0 to `height` */
};

/* Free it with recount_free(). */
struct recount {
    int64_t counters[COUNTS_MAX];
    double expected[COUNTS_MAX]; /* in place of the counters from COUNT_RANDOM on */
    struct map links_by_host;
    struct map directories; /* by the hash of the path, with seed 0 */
    struct arena arena;
};

/* Recounts the host whose URLs stand from `first` up to `end`. */
struct recount *recount_host(const struct facts *facts, size_t first, size_t end);
void recount_free(struct recount *recount);
