/* A page's record holds the PART_ bits of what it sets, and then those parts in order:
 *
 *     stamps     `seen`, and `list` unless PART_LIST_IS_SEEN
 *     endings    five stamps, and the size of the redirect's text
 *     out, in    a count; then for each link a tag with a low bit for "has a stamp", the peer's
 *                id, the peer's host if the link is external, and that stamp */
#include "forest/page.h"

enum { PART_IN = 1, PART_OUT = 2, PART_STAMPS = 4, PART_LIST_IS_SEEN = 8, PART_ENDINGS = 16 };

enum page_status page_status(const struct page *page) {
    if (!page->endings) return page->seen.order ? PAGE_CRAWLED : PAGE_UNCRAWLED;
    if (page_upholds(page, page->seen) || page_upholds(page, page->list) ||
        page->outdegree[VARIANT_ALL] || page->links_to_itself)
        return PAGE_CRAWLED;
    for (size_t spelling = 0; spelling < SPELLINGS; spelling++)
        if (stamp_newer(page->endings->not_found[spelling], page->endings->gone)) return PAGE_GONE;
    return page->endings->redirect ? PAGE_REDIRECTED : PAGE_GONE;
}

struct endings *page_endings(struct heap *heap, struct page *page) {
    if (!page->endings) {
        page->endings = heap_alloc(heap, sizeof *page->endings);
        *page->endings = (struct endings){0};
    }
    return page->endings;
}

void endings_set_redirect(struct heap *heap, struct endings *endings, struct bytes text) {
    endings->redirect = text.size ? heap_alloc(heap, text.size + 1) : NULL;
    if (text.size) *(char *)mempcpy(endings->redirect, text.data, text.size) = '\0';
}

/* Returns the items, with room for `needed` of them. */
static void *make_room(struct heap *heap, void *items, uint32_t *capacity, size_t needed,
                       size_t item_size) {
    if (needed <= *capacity) return items;
    size_t old = *capacity, grown = old + old / 2 + 1 > needed ? old + old / 2 + 1 : needed;
    INVARIANT(grown <= UINT32_MAX);
    *capacity = (uint32_t)grown;
    return heap_grow(heap, items, old * item_size, grown * item_size);
}

/* A stamp that no link holds any more stays until the shard is next rewritten. */
uint32_t page_keep_stamp(struct heap *heap, struct page *page, struct stamp stamp) {
    page->stamps.items = make_room(heap, page->stamps.items, &page->stamps.capacity,
                                   page->stamps.count + 1, sizeof stamp);
    page->stamps.items[page->stamps.count++] = stamp;
    return page->stamps.count;
}

/* How many of the first `count` links come before the id. */
static size_t links_before(const struct link *links, size_t count, uint64_t id) {
    if (count == 0) return 0;
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += links[first + count / 2].peer.id < id ? count / 2 : 0;
    return first + (links[first].peer.id < id);
}

const struct link *links_find(const struct links *links, uint64_t id) {
    size_t at = links_before(links->items, links->count, id);
    return at < links->count && links->items[at].peer.id == id ? &links->items[at] : NULL;
}

static bool is_kept(const struct link *link) {
    return link_is_live(link) || link->stamp;
}

static void count_link(struct page *page, const struct links *links, const struct link *link,
                       int sign) {
    if (!link_is_live(link)) return;
    uint32_t step = (uint32_t)sign, static_step = link->tag & TAG_STATIC ? step : 0;
    if (links == &page->in) {
        page->static_indegree += static_step;
    } else if (tag_type(link->tag) == LINK_SELF) {
        page->links_to_itself = sign > 0;
    } else {
        page->out_filter |= UINT64_C(1) << link->peer.id % 64;
        page->outdegree[VARIANT_ALL] += step;
        page->outdegree[VARIANT_STATIC] += static_step;
    }
}

/* Works down from the top of the room that all changes could need, so that each run of unchanged
 * links moves once, and a hub's list costs one pass however many changes it gets. */
static void merge(struct heap *heap, struct page *page, struct links *links,
                  const struct link *changes, size_t count) {
    size_t unmoved = links->count, top = unmoved + count, low = top;
    struct link *items = links->items =
        make_room(heap, links->items, &links->capacity, top, sizeof *items);
    for (const struct link *change = changes + count; change-- > changes;) {
        size_t at = links_before(items, unmoved, change->peer.id), after = at;
        if (at < unmoved && items[at].peer.id == change->peer.id)
            count_link(page, links, &items[after++], -1);
        low -= unmoved - after;
        if (unmoved > after) memmove(items + low, items + after, (unmoved - after) * sizeof *items);
        unmoved = at;
        count_link(page, links, change, 1);
        if (is_kept(change)) items[--low] = *change;
    }
    if (low > unmoved) memmove(items + unmoved, items + low, (top - low) * sizeof *items);
    links->count = (uint32_t)(unmoved + top - low);
}

static void write_links(struct segment_writer *log, const struct page *page,
                        const struct link *links, size_t count) {
    wire_add(&log->numbers, count);
    for (const struct link *link = links; link < links + count; link++) {
        wire_add(&log->tags, link->tag << 1 | (link->stamp != 0));
        wire_add_hash(&log->hashes, link->peer.id);
        if (tag_type(link->tag) == LINK_EXTERNAL) segment_add_host(log, link->peer.host);
        if (link->stamp)
            stamp_add(&log->stamps, &log->last_stamp, page->stamps.items[link->stamp - 1]);
    }
}

static struct link read_link(struct segment_reader *log, struct page *page) {
    uint32_t tag = (uint32_t)wire_take(&log->tags);
    struct link link = {{page->node.key.host, wire_take_hash(&log->hashes)}, tag >> 1, 0};
    if (tag_type(link.tag) == LINK_EXTERNAL) link.peer.host = segment_take_host(log);
    if (tag & 1)
        link.stamp = page_keep_stamp(log->heap, page, stamp_take(&log->stamps, &log->last_stamp));
    return link;
}

static void read_links(struct segment_reader *log, struct page *page, struct links *links) {
    size_t count = wire_take(&log->numbers);
    INVARIANT(count > 0 && count <= log->tags.size);
    if (links->count == 0) {
        links->items =
            make_room(log->heap, links->items, &links->capacity, count, sizeof *links->items);
        while (count--) {
            struct link link = read_link(log, page);
            count_link(page, links, &link, 1);
            if (is_kept(&link)) links->items[links->count++] = link;
        }
        return;
    }
    struct link few[64];
    struct link *changes = count <= COUNT_OF(few) ? few : memory_resize(NULL, count, sizeof *few);
    for (size_t i = 0; i < count; i++) changes[i] = read_link(log, page);
    merge(log->heap, page, links, changes, count);
    if (changes != few) free(changes);
}

static unsigned stamp_parts(const struct page *page) {
    bool same = !stamp_newer(page->seen, page->list);
    return (page->seen.order ? PART_STAMPS | (same ? PART_LIST_IS_SEEN : 0) : 0U) |
           (page->endings ? PART_ENDINGS : 0);
}

/* A missing stamp would make two large differences, so it is a flag. */
static void write_optional(struct segment_writer *log, struct stamp stamp) {
    wire_add(&log->numbers, stamp.order != 0);
    if (stamp.order) stamp_add(&log->stamps, &log->last_stamp, stamp);
}

static struct stamp read_optional(struct segment_reader *log) {
    return wire_take(&log->numbers) ? stamp_take(&log->stamps, &log->last_stamp)
                                    : (struct stamp){0};
}

static void begin_record(struct segment_writer *log, struct page *page, unsigned parts) {
    segment_begin_record(log, &page_type, &page->node);
    wire_add(&log->numbers, parts);
    if (parts & PART_STAMPS) {
        stamp_add(&log->stamps, &log->last_stamp, page->seen);
        if (!(parts & PART_LIST_IS_SEEN)) write_optional(log, page->list);
    }
    if (!(parts & PART_ENDINGS)) return;
    write_optional(log, page->endings->gone);
    for (size_t i = 0; i < SPELLINGS; i++) write_optional(log, page->endings->not_found[i]);
    struct bytes redirect = bytes_of(page->endings->redirect ? page->endings->redirect : "");
    wire_add(&log->numbers, redirect.size);
    buffer_add(&log->texts, redirect);
}

static void read_endings(struct segment_reader *log, struct endings *endings) {
    endings->gone = read_optional(log);
    for (size_t i = 0; i < SPELLINGS; i++) endings->not_found[i] = read_optional(log);
    endings_set_redirect(log->heap, endings,
                         wire_take_bytes(&log->texts, wire_take(&log->numbers)));
}

static void page_read(struct segment_reader *log, struct node *node) {
    struct page *page = (struct page *)node;
    uint64_t parts = wire_take(&log->numbers);
    if (parts & PART_STAMPS) {
        page->seen = stamp_take(&log->stamps, &log->last_stamp);
        page->list = parts & PART_LIST_IS_SEEN ? page->seen : read_optional(log);
    }
    if (parts & PART_ENDINGS) read_endings(log, page_endings(log->heap, page));
    if (parts & PART_OUT) read_links(log, page, &page->out);
    if (parts & PART_IN) read_links(log, page, &page->in);
}

static void page_write(struct segment_writer *log, const struct node_type *type,
                       struct node *node) {
    (void)type;
    struct page *page = (struct page *)node;
    unsigned parts =
        stamp_parts(page) | (page->out.count ? PART_OUT : 0) | (page->in.count ? PART_IN : 0);
    if (parts == 0) return;
    begin_record(log, page, parts);
    if (parts & PART_OUT) write_links(log, page, page->out.items, page->out.count);
    if (parts & PART_IN) write_links(log, page, page->in.items, page->in.count);
}

void page_log_stamps(struct segment_writer *log, struct page *page) {
    if (!log->muted) begin_record(log, page, stamp_parts(page));
}

void page_set_links(struct segment_writer *log, struct page *page, struct links *links,
                    const struct link *changes, size_t count) {
    if (count == 0) return;
    if (!log->muted) {
        begin_record(log, page, links == &page->in ? PART_IN : PART_OUT);
        write_links(log, page, changes, count);
    }
    merge(log->heap, page, links, changes, count);
}

static void page_prefetch(const struct node *node, const struct letter *letter) {
    const struct page *page = (const struct page *)node;
    prefetch_bytes(page->in.items,
                   (page->in.count + 1) * sizeof(struct link) * (page->in.count > 0));
    if (letter && letter->kind == LETTER_INLINK) {
        struct bytes body = letter->body;
        if (!page_may_link_to(page, wire_take_hash(&body))) return;
    } else {
        prefetch_bytes(page->stamps.items, page->stamps.count * sizeof(struct stamp));
    }
    prefetch_bytes(page->out.items, page->out.count * sizeof(struct link));
}

const struct node_type page_type = {
    .size = sizeof(struct page),
    .id_of = page_id,
    .receive = page_receive,
    .write = page_write,
    .prefetch = page_prefetch,
    .read = page_read,
};
