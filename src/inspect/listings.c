/* Answers that take a pass over all pages or directories in scope. */
#include "forest/directory.h"
#include "forest/host.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"

struct gathering {
    struct book *book;
    book_links *links;
    bool within_host;
};

static bool gather_outlinks(void *argument, const struct node *node) {
    struct gathering *gathering = argument;
    const struct page *page = (const struct page *)node;
    if (page_is_known(page)) book_add(gathering->book, node->key);
    VEC_EACH (link, &page->out)
        if (link_is_live(link) && !(gathering->within_host && tag_type(link->tag) == LINK_EXTERNAL))
            book_add_outlink(gathering->book, gathering->links, page, link);
    return true;
}

void load_links(struct state *state, const struct bytes *host, bool within_host, struct book *book,
                book_links *links) {
    scan_scope(state, SHELF_PAGES, host, gather_outlinks,
               &(struct gathering){book, links, within_host});
    book_fill(book, state);
}

static void visit_and_free(struct book *book, book_links *links, message_visitor *visit,
                           void *argument) {
    VEC_EACH (link, links) {
        Kith__Link message = book_describe(book, *link);
        visit(argument, &message.base);
    }
    VEC_FREE(links);
    book_free(book);
}

void inspect_links(struct state *state, const struct bytes *host, message_visitor *visit,
                   void *argument) {
    struct book book = {0};
    book_links links = {0};
    load_links(state, host, false, &book, &links);
    visit_and_free(&book, &links, visit, argument);
}

static bool gather_broken(void *argument, const struct node *node) {
    struct gathering *gathering = argument;
    const struct page *page = (const struct page *)node;
    if (page_status(page) == PAGE_GONE || page_status(page) == PAGE_REDIRECTED)
        VEC_EACH (link, &page->in) book_add_inlink(gathering->book, gathering->links, page, link);
    return true;
}

void inspect_broken_links(struct state *state, const struct bytes *host, message_visitor *visit,
                          void *argument) {
    struct book book = {0};
    book_links links = {0};
    scan_scope(state, SHELF_PAGES, host, gather_broken, &(struct gathering){&book, &links, false});
    book_fill(&book, state);
    book_sort_links(&book, &links);
    visit_and_free(&book, &links, visit, argument);
}

struct orphans {
    struct book book;
    VEC(Kith__Page) pages; /* in the book's order */
};

static bool gather_orphan(void *argument, const struct node *node) {
    struct orphans *orphans = argument;
    const struct page *page = (const struct page *)node;
    if (page->in.count || page_status(page) != PAGE_CRAWLED) return true;
    book_add(&orphans->book, node->key);
    VEC_PUSH(&orphans->pages, describe_page(page, &orphans->book.arena));
    return true;
}

static int by_url(const void *left, const void *right) {
    return strcmp(((const Kith__Page *)left)->url, ((const Kith__Page *)right)->url);
}

void inspect_orphans(struct state *state, const struct bytes *host, message_visitor *visit,
                     void *argument) {
    struct orphans orphans = {0};
    VEC_RESERVE(&orphans.pages, 1);
    scan_scope(state, SHELF_PAGES, host, gather_orphan, &orphans);
    book_fill(&orphans.book, state);
    for (size_t i = 0; i < orphans.pages.count; i++)
        orphans.pages.items[i].url = orphans.book.entries.items[i].url;
    qsort(orphans.pages.items, orphans.pages.count, sizeof(Kith__Page), by_url);
    VEC_EACH (page, &orphans.pages) visit(argument, &page->base);
    VEC_FREE(&orphans.pages);
    book_free(&orphans.book);
}

/* The traps of one host. */
struct suspect {
    VEC(Kith__Alert *) alerts;
    struct map first_by_directory; /* 1 + the place of a directory's first alert */
};

struct traps {
    struct map suspects; /* by host */
    struct suspect *current;
    struct counts counts;
    struct arena arena;
    message_visitor *visit;
    void *argument;
};

static bool gather_traps(void *argument, const struct node *node) {
    struct traps *traps = argument;
    struct bytes value = tally_value(node), path = node_text(node);
    if (value.size == 0) return true;
    counts_take(&traps->counts, &value);
    unsigned signs = traps_by_size(&traps->counts) | traps_by_path(path);
    for (Kith__Alert__Kind kind = 1; signs >> kind; kind++) {
        if (!(signs >> kind & 1)) continue;
        union map_value *slot = map_put(&traps->suspects, node->key.host);
        struct suspect *suspect = slot->pointer =
            slot->pointer ? slot->pointer : NEW(struct suspect);
        VEC_PUSH(&suspect->alerts, trap_alert(&traps->arena, kind, path, &traps->counts));
        union map_value *first = map_put(&suspect->first_by_directory, hash_bytes(path, 0));
        if (first->number == 0) first->number = suspect->alerts.count;
    }
    counts_clear(&traps->counts);
    return true;
}

/* Offers the URL to the alerts of each directory above it. */
static bool gather_samples(void *argument, const struct node *node) {
    struct traps *traps = argument;
    const struct suspect *suspect = traps->current;
    if (!page_is_known((const struct page *)node)) return true;
    struct bytes path = node_text(node);
    for (struct bytes above = path_directory(path, false);; above = path_parent(above)) {
        const union map_value *first = map_find(&suspect->first_by_directory, hash_bytes(above, 0));
        for (size_t i = first ? first->number - 1 : SIZE_MAX; i < suspect->alerts.count; i++) {
            Kith__Alert *alert = suspect->alerts.items[i];
            if (!bytes_equal(bytes_of(alert->directory), above)) break;
            trap_add_sample(&traps->arena, alert, above, bytes_after(path, above.size));
        }
        if (above.size == 1) return true;
    }
}

static bool visit_named_traps(void *argument, const struct node *host) {
    struct traps *traps = argument;
    VEC_EACH (alert, &traps->current->alerts) {
        trap_set_host(&traps->arena, *alert, node_text(host));
        traps->visit(traps->argument, &(*alert)->base);
    }
    return true;
}

void inspect_traps(struct state *state, const struct bytes *host, message_visitor *visit,
                   void *argument) {
    struct traps traps = {.visit = visit, .argument = argument};
    scan_scope(state, SHELF_DIRECTORIES, host, gather_traps, &traps);
    MAP_EACH (slot, &traps.suspects) {
        traps.current = slot->value.pointer;
        forest_scan(state, SHELF_PAGES, &slot->key, gather_samples, &traps);
        forest_look_up(state, SHELF_HOSTS, &(struct node_key){slot->key, ID_HOST}, 1,
                       visit_named_traps, &traps);
        VEC_FREE(&traps.current->alerts);
        map_free(&traps.current->first_by_directory);
        free(traps.current);
    }
    map_free(&traps.suspects);
    arena_free(&traps.arena);
}
