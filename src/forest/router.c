#include "forest/router.h"

#include "base/sort.h"
#include "forest/letter.h"
#include "forest/outbox.h"
#include "forest/totals.h"
#include "url/rules.h"

enum { LINKS_LETTER_BYTES_MAX = 64 << 10, LONG_LIST_LINKS = 32, RECENT_HREFS = 1024 };

/* A parsed URL, with all that a link needs of it. */
struct place {
    struct node_key key;
    struct bytes host, path;
    bool has_query;
};

struct router {
    struct task *task;
    struct url_parser *parser;
    bool slash_as_file;
    struct outbox outbox;
    struct counts skipped;

    /* The page of the latest event: as it was written, and parsed. */
    struct buffer written, identity;
    struct place page;
    struct bytes directory;
    uint8_t spelling;
    bool has_page;

    /* Link events of that page that follow each other share a letter, which is open meanwhile. */
    struct buffer *letter;
    size_t letter_start;
    struct stamp last_stamp;

    struct buffer targets;
    keyed_list order;
    /* Long lists repeat their hrefs, but for the fragments. A new seed for each list spares
     * clearing the table. */
    uint64_t recent_hrefs[RECENT_HREFS], list_seed;
};

struct router *router_open(struct task *task) {
    struct router *router = NEW(struct router);
    router->task = task;
    router->parser = url_parser_open(task->state->options);
    router->slash_as_file = options_flag(task->state->options, "slash-as-file");
    router->outbox = outbox_open(task);
    router->list_seed = task->state->hash_seed;
    return router;
}

void router_close(struct router *router) {
    url_parser_close(router->parser);
    outbox_close(&router->outbox);
    buffer_free(&router->written);
    buffer_free(&router->identity);
    buffer_free(&router->targets);
    VEC_FREE(&router->order);
    free(router);
}

static struct place place_of(struct url url, uint64_t host) {
    return (struct place){
        {host, page_id(host, url.path)}, url.host, url.path, path_has_query(url.path)};
}

/* Tallies an href of no use. The place lasts until the next call. */
static bool resolve(struct router *router, struct bytes href, struct place *place) {
    struct url url;
    enum url_outcome outcome = url_resolve(router->parser, href, &url);
    if (outcome != URL_OK) {
        counts_add(&router->skipped, COUNT_SKIPPED + outcome, 1);
        return false;
    }
    bool at_home = bytes_equal(url.host, router->page.host);
    *place =
        place_of(url, at_home ? router->page.key.host : state_hash(router->task->state, url.host));
    return true;
}

static struct target target_at(const struct router *router, const struct place *place, bool live) {
    const struct place *page = &router->page;
    uint32_t tag = LINK_EXTERNAL;
    if (place->key.id == page->key.id && place->key.host == page->key.host) {
        tag = LINK_SELF;
    } else if (place->key.host == page->key.host) {
        struct tree_route route =
            path_route(router->directory, path_directory(place->path, router->slash_as_file));
        tag = route_type(route) | (route.removed + route.appended) << TAG_DISTANCE_SHIFT;
    }
    if (!page->has_query && !place->has_query) tag |= TAG_STATIC;
    return (struct target){place->key, live ? tag | TAG_LIVE : tag, place->host, place->path};
}

static void end_letter(struct router *router) {
    if (router->letter) letter_end(router->letter, router->letter_start);
    router->letter = NULL;
}

static void begin_letter(struct router *router, enum letter_kind kind) {
    end_letter(router);
    router->letter = outbox_for(&router->outbox, router->page.key.host);
    router->letter_start = letter_begin(router->letter, kind, router->page.key, router->page.path);
    wire_add_text(router->letter, router->page.host);
    router->last_stamp = (struct stamp){0};
}

static void add_stamp(struct router *router, const struct crawl_event *event,
                      const struct record *record) {
    stamp_add(router->letter, &router->last_stamp,
              (struct stamp){event->time_ms, (record->position + 1) << 2 | router->spelling});
}

static bool enter_page(struct router *router, struct bytes text, const struct record *record) {
    if (router->has_page && bytes_equal(text, buffer_bytes(&router->written))) return true;
    end_letter(router);
    struct url url;
    enum url_outcome outcome = url_enter_page(router->parser, text, &url);
    router->has_page = outcome == URL_OK;
    if (!router->has_page) {
        task_reject(router->task, record, "the page's URL %s: %.*s", url_outcome_text(outcome),
                    text.size < 200 ? (int)text.size : 200, text.data);
        return false;
    }
    router->written.size = router->identity.size = 0;
    buffer_add(&router->written, text);
    buffer_add(&router->identity, url.host);
    buffer_add(&router->identity, url.path);
    url.host.data = router->identity.data;
    url.path.data = router->identity.data + url.host.size;
    router->page = place_of(url, state_hash(router->task->state, url.host));
    router->directory = path_directory(url.path, router->slash_as_file);
    router->spelling = url.spelling;
    return true;
}

static void route_link(struct router *router, const struct crawl_event *event,
                       const struct record *record) {
    struct place place;
    if (!resolve(router, event->target, &place)) return;
    if (!router->letter || router->letter->size - router->letter_start > LINKS_LETTER_BYTES_MAX)
        begin_letter(router, LETTER_LINKS);
    add_stamp(router, event, record);
    struct target target = target_at(router, &place, !event->deleted);
    target_add(router->letter, &target);
}

/* The '#' counts, as spaces are trimmed from an href's end but not from before its fragment. */
static uint64_t href_digest(const struct router *router, struct bytes href) {
    const char *fragment = memchr(href.data, '#', href.size);
    if (fragment) href.size = (size_t)(fragment - href.data) + 1;
    return hash_bytes(href, router->list_seed);
}

/* Like resolve(), but false too for an href that the list has just had. */
static bool resolve_once(struct router *router, struct bytes href, struct place *place) {
    uint64_t digest = href_digest(router, href);
    uint64_t *recent = &router->recent_hrefs[digest % RECENT_HREFS];
    if (*recent == digest || !resolve(router, href, place)) return false;
    *recent = digest;
    return true;
}

/* Fills `targets`, and `order` with each one's start and size. False if they are too many bytes. */
static bool gather_targets(struct router *router, const struct crawl_event *event) {
    router->targets.size = router->order.count = 0;
    router->list_seed = hash_number(router->list_seed + 1);
    if (event->base_url.size) {
        url_rebase(router->parser, event->base_url);
        router->has_page = false;
    }
    bool is_long = event->links.count >= LONG_LIST_LINKS;
    for (size_t i = 0; i < event->links.count && router->targets.size <= LETTER_BYTES_MAX; i++) {
        struct place place;
        if (!(is_long ? resolve_once : resolve)(router, event->links.items[i], &place)) continue;
        struct target target = target_at(router, &place, true);
        size_t start = router->targets.size;
        target_add(&router->targets, &target);
        VEC_PUSH(&router->order,
                 (struct keyed){target.key.id, start << 32 | (router->targets.size - start)});
    }
    return router->targets.size <= LETTER_BYTES_MAX;
}

static void route_list(struct router *router, const struct crawl_event *event,
                       const struct record *record) {
    if (!gather_targets(router, event)) {
        task_reject(router->task, record, "once resolved, the page's links are more than %d MB",
                    LETTER_BYTES_MAX >> 20);
        return;
    }
    keyed_sort(&router->order);
    begin_letter(router, LETTER_LIST);
    add_stamp(router, event, record);
    VEC_EACH (item, &router->order)
        if (item == router->order.items || item[-1].key != item->key)
            buffer_add(router->letter,
                       bytes_at(router->targets.data + (item->value >> 32), (uint32_t)item->value));
}

/* A redirect to no usable URL still ends the page, and is shown as leading nowhere known. */
static void route_redirect(struct router *router, const struct crawl_event *event,
                           const struct record *record) {
    struct place place;
    bool usable = resolve(router, event->redirect, &place);
    if (usable && tag_type(target_at(router, &place, true).tag) == LINK_SELF) {
        counts_add(&router->skipped, COUNT_SELF_REDIRECTS, 1);
        return;
    }
    begin_letter(router, LETTER_REDIRECT);
    add_stamp(router, event, record);
    if (usable)
        url_add_text(router->letter, place.host, place.path);
    else
        buffer_add(router->letter, bytes_of("(elsewhere)"));
}

void router_route(struct router *router, const struct crawl_event *event,
                  const struct record *record) {
    if (!enter_page(router, event->page, record)) return;
    if (event->target.size) {
        route_link(router, event, record);
        return;
    }
    if (event->deleted || event->not_found || (!event->redirect.size && !event->has_outlinks)) {
        begin_letter(router, event->deleted     ? LETTER_GONE
                             : event->not_found ? LETTER_NOT_FOUND
                                                : LETTER_SEEN);
        add_stamp(router, event, record);
    } else if (event->redirect.size) {
        route_redirect(router, event, record);
    } else {
        route_list(router, event, record);
    }
    end_letter(router);
}

void router_flush(struct router *router) {
    end_letter(router);
    outbox_flush(&router->outbox);
    totals_send(router->task, &router->skipped, NULL);
}
