/* One page, or one directory. */
#include "forest/directory.h"
#include "forest/report.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"
#include "url/rules.h"

enum { EXAMPLES_OF_EACH_TYPE = 2 };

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

/* A copy in the arena, which then borrows nothing. */
static void *keep_message(struct arena *arena, const ProtobufCMessage *message) {
    return message_unpack(arena, message->descriptor, message_pack_in(arena, message));
}

static Kith__Page *keep_page(const struct page *page, struct bytes host, struct arena *arena) {
    struct buffer url = {0};
    url_add_text(&url, host, node_text(&page->node));
    Kith__Page *message = ARENA_ARRAY(arena, Kith__Page, 1);
    *message = describe_page(page, arena);
    message->url = arena_text(arena, buffer_bytes(&url));
    buffer_free(&url);
    return message;
}

/* Sorts and frees the links, and returns them as messages. */
static Kith__Link **keep_links(const struct book *book, book_links *links, size_t *count,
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

struct directory_query {
    struct bytes host, path;
    bool slash_as_file;
    struct arena *arena;
    struct counts counts;
    Kith__Directory *found;
    VEC(void *) subdirectories, urls;
    size_t examples_wanted[LINK_TYPES];
    struct book book;
    book_links examples;
};

static bool take_directory(void *argument, const struct node *node) {
    struct directory_query *query = argument;
    struct bytes path = node_text(node), value = tally_value(node);
    bool is_itself = bytes_equal(path, query->path);
    if (!value.size ||
        !(is_itself || (path.size > 1 && bytes_equal(path_parent(path), query->path))))
        return true;
    counts_take(&query->counts, &value);
    Kith__Directory *directory = report_directory(query->arena, path, &query->counts);
    counts_clear(&query->counts);
    if (is_itself)
        query->found = directory;
    else
        VEC_PUSH(&query->subdirectories, directory);
    /* Deeper directories come first, so its children have all been seen. */
    return !is_itself;
}

/* Pages come in the order of their hashes, so the first links found are a fair sample of pages. */
static bool take_member(void *argument, const struct node *node) {
    struct directory_query *query = argument;
    const struct page *page = (const struct page *)node;
    struct bytes directory = path_directory(node_text(node), query->slash_as_file);
    if (!bytes_start_with(directory, query->path) || !page_is_known(page)) return true;
    if (directory.size == query->path.size)
        VEC_PUSH(&query->urls, keep_page(page, query->host, query->arena));
    VEC_EACH (link, &page->out) {
        if (!link_is_live(link) || query->examples_wanted[tag_type(link->tag)] == 0) continue;
        query->examples_wanted[tag_type(link->tag)]--;
        book_add_outlink(&query->book, &query->examples, page, link);
    }
    return true;
}

static int largest_first(const void *left, const void *right) {
    const Kith__Directory *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->subtree_urls == b->subtree_urls) return strcmp(a->path, b->path);
    return a->subtree_urls < b->subtree_urls ? 1 : -1;
}

static int most_linked_first(const void *left, const void *right) {
    const Kith__Page *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->indegree == b->indegree) return strcmp(a->url, b->url);
    return a->indegree < b->indegree ? 1 : -1;
}

/* Moves the first `most` in this order to the arena. */
static void *keep_best(void **items, size_t count, comparison_fn_t order, size_t most, size_t *kept,
                       struct arena *arena) {
    if (count) qsort(items, count, sizeof *items, order);
    *kept = count < most ? count : most;
    void *best = arena_text(arena, bytes_at(items, *kept * sizeof *items));
    free(items);
    return best;
}

Kith__DirectoryListing *inspect_directory(struct state *state, struct bytes host, struct bytes path,
                                          enum link_type type, size_t most, struct arena *arena) {
    struct directory_query query = {.host = host,
                                    .path = path,
                                    .slash_as_file = options_flag(state->options, "slash-as-file"),
                                    .arena = arena};
    for (enum link_type each = 0; each < LINK_TYPES; each++)
        query.examples_wanted[each] = each == type         ? most
                                      : type == LINK_TYPES ? EXAMPLES_OF_EACH_TYPE
                                                           : 0;
    scan_scope(state, SHELF_DIRECTORIES, &host, take_directory, &query);
    if (query.found) scan_scope(state, SHELF_PAGES, &host, take_member, &query);
    book_fill(&query.book, state);

    Kith__DirectoryListing *listing = REPORT_NEW(arena, Kith__DirectoryListing, directory_listing);
    listing->host = arena_text(arena, host);
    listing->directory = query.found;
    listing->subdirectories = keep_best(query.subdirectories.items, query.subdirectories.count,
                                        largest_first, most, &listing->n_subdirectories, arena);
    listing->urls = keep_best(query.urls.items, query.urls.count, most_linked_first, most,
                              &listing->n_urls, arena);
    listing->examples = keep_links(&query.book, &query.examples, &listing->n_examples, arena);
    book_free(&query.book);
    return query.found ? listing : NULL;
}
