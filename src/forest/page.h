/* A known URL, or one of which only the deletion is known. These nodes are the facts from which
 * everything else about a crawl follows. */
#pragma once

#include "forest/counters.h"
#include "forest/segment.h"
#include "url/url.h"

/* A link as one of its ends sees it. An outlink that is not TAG_LIVE stays only for its stamp. */
struct link {
    struct node_key peer;
    uint32_t tag;
    /* If an event of its own is newer than the page's list, 1 + the place in page->stamps. */
    uint32_t stamp;
};

/* In the order of the peers' ids. Smaller than a VEC, as there are two to every URL. */
struct links {
    struct link *items;
    uint32_t count, capacity;
};

/* The newest events that ended the page. Most pages have none. */
struct endings {
    struct stamp gone;
    struct stamp not_found[SPELLINGS];
    char *redirect; /* if `gone` is a redirect, where to */
};

struct page {
    struct node node;
    /* The newest page event or added link, and the newest page event with links. */
    struct stamp seen, list;
    struct endings *endings;
    struct links out, in;
    uint64_t out_filter; /* has the bit id % 64 of each outlink, and perhaps more */
    struct {
        struct stamp *items;
        uint32_t count, capacity;
    } stamps;
    /* Live links, but for a self link. */
    uint32_t outdegree[VARIANTS], static_indegree;
    bool links_to_itself;
};

extern const struct node_type page_type;

/* Whether no later deletion undoes what an event with this stamp said. A 404 counts only against
 * events with the same spelling. */
static inline bool page_upholds(const struct page *page, struct stamp stamp) {
    const struct endings *endings = page->endings;
    return stamp.order &&
           (!endings || (stamp_newer(stamp, endings->gone) &&
                         stamp_newer(stamp, endings->not_found[stamp_spelling(stamp)])));
}

enum page_status { PAGE_UNCRAWLED, PAGE_CRAWLED, PAGE_GONE, PAGE_REDIRECTED };

enum page_status page_status(const struct page *page);

static inline bool page_is_known(const struct page *page) {
    return page->in.count || page_status(page) == PAGE_CRAWLED;
}

static inline bool link_is_live(const struct link *link) {
    return link && link->tag & TAG_LIVE;
}

/* Saves most inlinks a look at the outlinks. */
static inline bool page_may_link_to(const struct page *page, uint64_t id) {
    return page->out_filter >> id % 64 & 1;
}

/* NULL if there is no such peer. */
const struct link *links_find(const struct links *links, uint64_t id);

/* Keeps the stamp, and returns the number for a link to hold. */
uint32_t page_keep_stamp(struct heap *heap, struct page *page, struct stamp stamp);
struct endings *page_endings(struct heap *heap, struct page *page);
/* An empty text means that the page does not redirect. */
void endings_set_redirect(struct heap *heap, struct endings *endings, struct bytes text);

/* Sets some of the page's `out` or `in`, given in the order of their peers' ids, and logs that. A
 * link that is neither live nor stamped is dropped. */
void page_set_links(struct segment_writer *log, struct page *page, struct links *links,
                    const struct link *changes, size_t count);
/* Logs `seen`, `list` and the endings. */
void page_log_stamps(struct segment_writer *log, struct page *page);

/* In page_events.c. */
void page_receive(struct forest *forest, struct node *node, const struct letter *letters,
                  size_t count);
