/* One page. */
#include "inspect/inspect.h"
#include "inspect/scope.h"
#include "url/rules.h"

Kith__Page describe_page(const struct page *page, struct arena *arena) {
    enum page_status status = page_status(page);
    Kith__Page message = KITH__PAGE__INIT;
    message.status = (char *)page_status_names[status];
    if (status == PAGE_REDIRECTED)
        message.redirects_to = arena_text(arena, bytes_of(page->endings->redirect));
    if (status == PAGE_CRAWLED) {
        message.crawl_case = KITH__PAGE__CRAWL_CRAWLED_MS;
        message.crawled_ms = page->seen.time_ms;
    }
    message.indegree = page->in.count;
    message.outdegree = page->outdegree[VARIANT_ALL];
    return message;
}

void *keep_message(struct arena *arena, const ProtobufCMessage *message) {
    return message_unpack(arena, message->descriptor, message_pack_in(arena, message));
}

Kith__Page *keep_page(const struct page *page, struct bytes host, struct arena *arena) {
    struct buffer url = {0};
    url_add_text(&url, host, node_text(&page->node));
    Kith__Page *message = ARENA_ARRAY(arena, Kith__Page, 1);
    *message = describe_page(page, arena);
    message->url = arena_text(arena, buffer_bytes(&url));
    buffer_free(&url);
    return message;
}

Kith__Link **keep_links(const struct book *book, book_links *links, size_t *count,
                        struct arena *arena) {
    book_sort_links(book, links);
    Kith__Link **messages = ARENA_ARRAY(arena, Kith__Link *, links->count);
    VEC_EACH (link, links) {
        Kith__Link message = book_describe(book, *link);
        messages[(*count)++] = keep_message(arena, &message.base);
    }
    VEC_FREE(links);
    return messages;
}

struct page_query {
    struct bytes host;
    size_t most;
    struct arena *arena;
    Kith__Page *found;
    struct book book;
    book_links out, in;
};

static bool take_page(void *argument, const struct node *node) {
    struct page_query *query = argument;
    const struct page *page = (const struct page *)node;
    if (!page_is_known(page) && !page->endings) return true;
    query->found = keep_page(page, query->host, query->arena);
    VEC_EACH (link, &page->out)
        if (link_is_live(link) && query->out.count < query->most)
            book_add_outlink(&query->book, &query->out, page, link);
    VEC_EACH (link, &page->in)
        if (query->in.count < query->most) book_add_inlink(&query->book, &query->in, page, link);
    return true;
}

Kith__Page *inspect_page(struct state *state, struct url url, size_t most, struct arena *arena) {
    struct page_query query = {.host = url.host, .most = most, .arena = arena};
    uint64_t host = state_hash(state, url.host);
    forest_look_up(state, SHELF_PAGES, &(struct node_key){host, page_id(host, url.path)}, 1,
                   take_page, &query);
    Kith__Page *page = query.found;
    if (!page) return NULL;
    book_fill(&query.book, state);
    page->outlinks = keep_links(&query.book, &query.out, &page->n_outlinks, arena);
    page->inlinks = keep_links(&query.book, &query.in, &page->n_inlinks, arena);
    book_free(&query.book);
    return page;
}
