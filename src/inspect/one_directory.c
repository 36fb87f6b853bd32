/* One directory. Nodes are stored in the order of their hashes, so its members are found by a pass
 * over the host's. Its own counts say how many there are, and so when that pass may end. */
#include "forest/directory.h"
#include "forest/report.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"

enum { EXAMPLES_OF_EACH_TYPE = 2 };

/* The first `most` messages in some order, in memory that hardly grows with the others. */
struct shortlist {
    comparison_fn_t order;
    size_t most, offered;
    VEC(void *) kept;
    bool is_full; /* then a message must come before kept.items[most - 1] */
};

static void shortlist_cut(struct shortlist *list) {
    if (list->kept.count) qsort(list->kept.items, list->kept.count, sizeof(void *), list->order);
    list->is_full = list->kept.count >= list->most;
    if (list->is_full) list->kept.count = list->most;
}

/* The message is copied to the arena, if it is kept. */
static void shortlist_offer(struct shortlist *list, void *message, struct arena *arena) {
    list->offered++;
    if (list->is_full && list->order(&message, &list->kept.items[list->most - 1]) > 0) return;
    VEC_PUSH(&list->kept, keep_message(arena, message));
    if (list->kept.count / 2 >= list->most) shortlist_cut(list);
}

/* Moves the list to the arena. */
static void *shortlist_finish(struct shortlist *list, size_t *count, struct arena *arena) {
    shortlist_cut(list);
    *count = list->kept.count;
    void *messages = arena_text(arena, bytes_at(list->kept.items, *count * sizeof(void *)));
    VEC_FREE(&list->kept);
    return messages;
}

struct directory_query {
    struct bytes host, path;
    struct arena *arena, scratch;
    Kith__Directory *directory;
    struct shortlist members;
    /* For the pass over pages. */
    bool slash_as_file;
    size_t examples_wanted[LINK_TYPES];
    struct book book;
    book_links examples;
    /* For the pass over directories. */
    struct counts counts;
};

/* NULL if nothing is left in it. */
static Kith__Directory *describe_directory(struct directory_query *query, const struct node *node,
                                           struct arena *arena) {
    struct bytes value = tally_value(node);
    if (!value.size) return NULL;
    counts_take(&query->counts, &value);
    Kith__Directory *directory = report_directory(arena, node_text(node), &query->counts);
    counts_clear(&query->counts);
    return directory;
}

static bool take_directory(void *argument, const struct node *node) {
    struct directory_query *query = argument;
    query->directory = describe_directory(query, node, query->arena);
    return true;
}

static bool take_subdirectory(void *argument, const struct node *node) {
    struct directory_query *query = argument;
    struct bytes path = node_text(node);
    if (path.size == 1 || !bytes_equal(path_parent(path), query->path)) return true;
    Kith__Directory *directory = describe_directory(query, node, &query->scratch);
    if (directory) shortlist_offer(&query->members, directory, query->arena);
    arena_reset(&query->scratch);
    return query->members.offered < query->directory->subdirectories;
}

static bool wants_pages(const struct directory_query *query) {
    for (enum link_type type = 0; type < LINK_TYPES; type++)
        if (query->examples_wanted[type]) return true;
    return query->members.offered < query->directory->urls;
}

/* Pages come in the order of their hashes, so the first links found are a fair sample of pages. */
static bool take_member(void *argument, const struct node *node) {
    struct directory_query *query = argument;
    const struct page *page = (const struct page *)node;
    struct bytes directory = path_directory(node_text(node), query->slash_as_file);
    if (!bytes_start_with(directory, query->path) || !page_is_known(page)) return true;
    if (directory.size == query->path.size) {
        shortlist_offer(&query->members, keep_page(page, query->host, &query->scratch),
                        query->arena);
        arena_reset(&query->scratch);
    }
    VEC_EACH (link, &page->out) {
        if (!link_is_live(link) || query->examples_wanted[tag_type(link->tag)] == 0) continue;
        query->examples_wanted[tag_type(link->tag)]--;
        book_add_outlink(&query->book, &query->examples, page, link);
    }
    return wants_pages(query);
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

Kith__DirectoryListing *inspect_subdirectories(struct state *state, struct bytes host,
                                               struct bytes path, size_t most,
                                               struct arena *arena) {
    struct directory_query query = {host, path, arena, .members = {largest_first, .most = most}};
    uint64_t hash = state_hash(state, host);
    forest_look_up(state, SHELF_DIRECTORIES, &(struct node_key){hash, directory_id(hash, path)}, 1,
                   take_directory, &query);
    if (!query.directory) return NULL;
    if (query.directory->subdirectories)
        forest_scan(state, SHELF_DIRECTORIES, &hash, take_subdirectory, &query);
    Kith__DirectoryListing *listing = REPORT_NEW(arena, Kith__DirectoryListing, directory_listing);
    listing->host = arena_text(arena, host);
    listing->directory = query.directory;
    listing->subdirectories = shortlist_finish(&query.members, &listing->n_subdirectories, arena);
    arena_free(&query.scratch);
    return listing;
}

Kith__DirectoryListing *inspect_directory(struct state *state, struct bytes host, struct bytes path,
                                          enum link_type type, size_t most, struct arena *arena) {
    Kith__DirectoryListing *listing = inspect_subdirectories(state, host, path, most, arena);
    if (!listing) return NULL;
    struct directory_query query = {host,
                                    path,
                                    arena,
                                    .directory = listing->directory,
                                    .members = {most_linked_first, .most = most},
                                    .slash_as_file = options_flag(state->options, "slash-as-file")};
    for (enum link_type each = 0; each < LINK_TYPES; each++) {
        size_t wanted = each == type ? most : type == LINK_TYPES ? EXAMPLES_OF_EACH_TYPE : 0;
        size_t present = report_links_of(listing->directory->subtree_links, each);
        query.examples_wanted[each] = wanted < present ? wanted : present;
    }
    if (wants_pages(&query)) scan_scope(state, SHELF_PAGES, &host, take_member, &query);
    book_fill(&query.book, state);
    listing->urls = shortlist_finish(&query.members, &listing->n_urls, arena);
    listing->examples = keep_links(&query.book, &query.examples, &listing->n_examples, arena);
    book_free(&query.book);
    arena_free(&query.scratch);
    return listing;
}
