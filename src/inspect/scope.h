/* What the questions share. */
#pragma once

#include "forest/reader.h"
#include "inspect/book.h"

static inline void scan_scope(struct state *state, enum shelf_name shelf, const struct bytes *host,
                              node_visitor *visit, void *argument) {
    forest_scan(state, shelf, host ? &(uint64_t){state_hash(state, *host)} : NULL, visit, argument);
}

/* Every known URL in scope, and its outlinks, each page's together. The book is filled. */
void load_links(struct state *state, const struct bytes *host, bool within_host, struct book *book,
                book_links *links);

/* Without its URL and its lists. */
Kith__Page describe_page(const struct page *page, struct arena *arena);
/* Without its lists. */
Kith__Page *keep_page(const struct page *page, struct bytes host, struct arena *arena);
/* Sorts and frees the links, and returns them as messages. */
Kith__Link **keep_links(const struct book *book, book_links *links, size_t *count,
                        struct arena *arena);
/* A copy in the arena, which then borrows nothing. */
void *keep_message(struct arena *arena, const ProtobufCMessage *message);
