#include "inspect/book.h"

#include "forest/host.h"
#include "forest/reader.h"
#include "url/rules.h"

const char *const page_status_names[] = {"uncrawled", "crawled", "gone", "redirected"};

uint32_t book_add(struct book *book, struct node_key key) {
    union map_value *place = map_put(&book->place_by_key, key_digest(key));
    if (place->number == 0) {
        /* Until the state has settled, a link's target may not be stored yet. */
        VEC_PUSH(&book->entries, (struct book_entry){key, "(pending)", "", PAGE_UNCRAWLED});
        place->number = book->entries.count;
    }
    return (uint32_t)place->number - 1;
}

struct naming {
    struct map *names;
    struct arena *arena;
};

static bool take_name(void *argument, const struct node *node) {
    const struct naming *naming = argument;
    map_put(naming->names, node->key.host)->pointer = arena_text(naming->arena, node_text(node));
    return true;
}

void name_hosts(struct state *state, struct map *names, struct arena *arena) {
    VEC(struct node_key) keys = {0};
    MAP_EACH (slot, names) VEC_PUSH(&keys, (struct node_key){slot->key, ID_HOST});
    forest_look_up(state, SHELF_HOSTS, keys.items, keys.count, take_name,
                   &(struct naming){names, arena});
    VEC_FREE(&keys);
}

struct filling {
    struct book *book;
    struct map host_names;
    struct buffer url;
};

static bool take_page(void *argument, const struct node *node) {
    struct filling *filling = argument;
    struct book *book = filling->book;
    const struct page *page = (const struct page *)node;
    const char *host = map_put(&filling->host_names, node->key.host)->pointer;
    if (!host) return true;
    uint32_t place = book_add(book, node->key);
    struct book_entry *entry = &book->entries.items[place];
    filling->url.size = 0;
    url_add_text(&filling->url, bytes_of(host), node_text(node));
    entry->url = arena_text(&book->arena, buffer_bytes(&filling->url));
    entry->status = page_status(page);
    if (entry->status == PAGE_REDIRECTED)
        entry->redirect = arena_text(&book->arena, bytes_of(page->endings->redirect));
    return true;
}

void book_fill(struct book *book, struct state *state) {
    struct filling filling = {.book = book};
    VEC(struct node_key) keys = {0};
    VEC_EACH (entry, &book->entries) map_put(&filling.host_names, entry->key.host);
    name_hosts(state, &filling.host_names, &book->arena);
    VEC_EACH (entry, &book->entries) VEC_PUSH(&keys, entry->key);
    forest_look_up(state, SHELF_PAGES, keys.items, keys.count, take_page, &filling);
    VEC_FREE(&keys);
    map_free(&filling.host_names);
    buffer_free(&filling.url);
}

void book_free(struct book *book) {
    VEC_FREE(&book->entries);
    map_free(&book->place_by_key);
    arena_free(&book->arena);
}

void book_add_outlink(struct book *book, book_links *links, const struct page *page,
                      const struct link *link) {
    uint32_t source = book_add(book, page->node.key);
    VEC_PUSH(links, (struct book_link){source, book_add(book, link->peer), link->tag});
}

void book_add_inlink(struct book *book, book_links *links, const struct page *page,
                     const struct link *link) {
    uint32_t source = book_add(book, link->peer);
    VEC_PUSH(links, (struct book_link){source, book_add(book, page->node.key), link->tag});
}

static int by_urls(const void *left, const void *right, void *argument) {
    const struct book_entry *entries = argument;
    const struct book_link *a = left, *b = right;
    return a->source != b->source ? strcmp(entries[a->source].url, entries[b->source].url)
                                  : strcmp(entries[a->target].url, entries[b->target].url);
}

void book_sort_links(const struct book *book, book_links *links) {
    if (links->count)
        qsort_r(links->items, links->count, sizeof *links->items, by_urls, book->entries.items);
}

Kith__Link book_describe(const struct book *book, struct book_link link) {
    const struct book_entry *target = &book->entries.items[link.target];
    Kith__Link message = KITH__LINK__INIT;
    message.source = book->entries.items[link.source].url;
    message.target = target->url;
    message.type = (char *)link_type_names[tag_type(link.tag)];
    message.tree_distance = tag_distance(link.tag);
    message.is_static = (link.tag & TAG_STATIC) != 0;
    message.target_status = (char *)page_status_names[target->status];
    message.redirects_to = target->redirect;
    return message;
}
