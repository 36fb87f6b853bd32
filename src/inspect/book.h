/* A link stores only its peer's key. A book collects such keys, and then finds out all their URLs
 * in one pass. Zeroed, it is empty. */
#pragma once

#include "forest/page.h"
#include "proto/inspect.pb-c.h"

struct book_entry {
    struct node_key key;
    /* Set by book_fill(). */
    char *url, *redirect;
    enum page_status status;
};

struct book {
    VEC(struct book_entry) entries;
    struct map place_by_key;
    struct arena arena;
};

/* Points each of the map's keys to the name of the host with that hash, if it is stored. */
void name_hosts(struct state *state, struct map *names, struct arena *arena);

/* Returns the key's place in `entries`. */
uint32_t book_add(struct book *book, struct node_key key);
void book_fill(struct book *book, struct state *state);
void book_free(struct book *book);

/* A link between two entries. */
struct book_link {
    uint32_t source, target, tag;
};

typedef VEC(struct book_link) book_links;

/* Adds a page's link, and both its ends. */
void book_add_outlink(struct book *book, book_links *links, const struct page *page,
                      const struct link *link);
void book_add_inlink(struct book *book, book_links *links, const struct page *page,
                     const struct link *link);
/* Of a filled book: by the URLs of the sources, then of the targets. */
void book_sort_links(const struct book *book, book_links *links);
/* The message borrows from the book. */
Kith__Link book_describe(const struct book *book, struct book_link link);

extern const char *const page_status_names[];
