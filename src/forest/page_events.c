/* What events and inlinks do to a page, and through it to the counters.
 *
 * A link follows the newest of its own event, its page's list and its page's deletion. Only the
 * newest of each is kept, and each is compared by its stamp, so the order of arrival is of no
 * consequence. A link is counted at its source, and so is the fact that it has a reverse. That its
 * target is crawled is counted at the target. */
#include "forest/context.h"
#include "forest/directory.h"

/* One page's turn. */
struct turn {
    struct forest *forest;
    struct page *page;
    struct ledger *ledger;
    struct segment_writer *log;
    bool has_query, stamps_changed;
    int64_t directory[DIRECTORY_PAGE_COUNTERS];
};

/* All that a page adds to the counters but for its links. */
struct page_profile {
    enum page_status status;
    uint32_t indegree[VARIANTS], outdegree[VARIANTS];
};

static struct page_profile profile_of(const struct page *page) {
    return (struct page_profile){page_status(page),
                                 {page->in.count, page->static_indegree},
                                 {page->outdegree[VARIANT_ALL], page->outdegree[VARIANT_STATIC]}};
}

static void count_profile(struct turn *turn, const struct page_profile *profile, int sign) {
    struct counts *counts = &turn->ledger->counts;
    bool crawled = profile->status == PAGE_CRAWLED;
    int64_t inlinks = profile->indegree[VARIANT_ALL];
    if (!crawled && !inlinks) return;
    for (size_t variant = 0; variant < (turn->has_query ? 1 : VARIANTS); variant++) {
        counts_add(counts, COUNT_URLS + variant, sign);
        turn->directory[level_urls(0, variant)] += sign;
        counts_add(counts, in_bin(COUNT_INDEGREES, variant, profile->indegree[variant]), sign);
        if (crawled)
            counts_add(counts, in_bin(COUNT_OUTDEGREES, variant, profile->outdegree[variant]),
                       sign);
    }
    if (profile->status == PAGE_GONE) counts_add(counts, COUNT_LINKS_TO_GONE, sign * inlinks);
    if (profile->status == PAGE_REDIRECTED)
        counts_add(counts, COUNT_LINKS_TO_REDIRECTS, sign * inlinks);
    if (!crawled) return;
    counts_add(counts, COUNT_PAGES, sign);
    turn->directory[DIRECTORY_PAGES] += sign;
    if (!inlinks) counts_add(counts, COUNT_ORPHANS, sign);
    struct bytes path = node_text(&turn->page->node);
    if (path.data[path.size - 1] == '/' && !turn->has_query)
        counts_add(counts, COUNT_SLASH_PAGES, sign);
}

static void tell_target(struct turn *turn, const struct target *target, int sign) {
    struct node_key source = turn->page->node.key;
    struct draft draft = draft_begin(turn->forest, LETTER_INLINK, target->key, target->path);
    wire_add_hash(draft.out, source.id);
    wire_add(draft.out, sign > 0 ? target->tag | TAG_LIVE : target->tag & ~(uint32_t)TAG_LIVE);
    if (tag_type(target->tag) == LINK_EXTERNAL) {
        wire_add_hash(draft.out, source.host);
        wire_add_text(draft.out, target->host_name);
    }
    draft_end(draft);
}

/* A link came or went. The target needs its texts only if it came. */
static void flip_outlink(struct turn *turn, const struct target *target, int sign,
                         int64_t time_ms) {
    struct counts *counts = &turn->ledger->counts;
    enum link_type type = tag_type(target->tag);
    int64_t *activity = ledger_activity(turn->ledger, time_ms);
    size_t happened = sign > 0 ? ACTIVITY_LINKS_ADDED : ACTIVITY_LINKS_REMOVED;
    for (size_t variant = 0; variant < (target->tag & TAG_STATIC ? VARIANTS : 1); variant++) {
        counts_add(counts, by_type(COUNT_LINKS, variant, type), sign);
        activity[by_type(happened, variant, type)]++;
        if (type >= LINK_INTRA_DIRECTORY) turn->directory[level_links(0, variant)] += sign;
        if (type >= LINK_UP)
            counts_add(counts,
                       by_distance(COUNT_DISTANCES, variant, type, tag_distance(target->tag)),
                       sign);
    }
    turn->directory[DIRECTORY_LINKS + type] += sign;
    if (type == LINK_SELF) {
        count_link_as(counts, COUNT_BOTH_CRAWLED, target->tag, sign);
        return;
    }
    if (type == LINK_EXTERNAL)
        VEC_PUSH(&turn->ledger->edges, (struct keyed){target->key.host, (uint64_t)sign});
    if (links_find(&turn->page->in, target->key.id))
        count_link_as(counts, COUNT_BIDIRECTIONAL, target->tag, sign);
    tell_target(turn, target, sign);
}

/* Removes a stored link, or what is left of it. */
static void drop_outlink(struct turn *turn, const struct link *link, uint32_t stamp,
                         int64_t time_ms) {
    if (link_is_live(link))
        flip_outlink(turn, &(struct target){.key = link->peer, .tag = link->tag}, -1, time_ms);
    VEC_PUSH(&turn->forest->changes,
             (struct link){link->peer, link->tag & ~(uint32_t)TAG_LIVE, stamp});
}

static void commit_outlinks(struct turn *turn) {
    page_set_links(turn->log, turn->page, &turn->page->out, turn->forest->changes.items,
                   turn->forest->changes.count);
    turn->forest->changes.count = 0;
}

static struct stamp own_stamp(const struct page *page, const struct link *link) {
    return link && link->stamp ? page->stamps.items[link->stamp - 1] : (struct stamp){0};
}

static bool outranks_list(const struct page *page, const struct link *link) {
    return stamp_newer(own_stamp(page, link), page->list);
}

static void follow_unlisted(struct turn *turn, const struct link *old) {
    if (!outranks_list(turn->page, old)) drop_outlink(turn, old, 0, turn->page->list.time_ms);
}

/* `old` is NULL for a new link. */
static void follow_listed(struct turn *turn, const struct link *old, const struct target *listed) {
    if (outranks_list(turn->page, old) || (old && old->tag & TAG_LIVE && !old->stamp)) return;
    if (!link_is_live(old)) flip_outlink(turn, listed, 1, turn->page->list.time_ms);
    VEC_PUSH(&turn->forest->changes, (struct link){listed->key, listed->tag, 0});
}

static void replace_list(struct turn *turn, struct stamp stamp, struct bytes targets) {
    struct page *page = turn->page;
    if (stamp_newer(page->list, stamp)) return;
    page->list = stamp;
    turn->stamps_changed = true;
    if (!page_upholds(page, stamp)) targets.size = 0;
    size_t next = 0;
    const struct link *old = page->out.items;
    while (targets.size) {
        struct target listed =
            target_take(turn->forest->task->state, &targets, page->node.key.host);
        while (next < page->out.count && old[next].peer.id < listed.key.id)
            follow_unlisted(turn, &old[next++]);
        bool stored = next < page->out.count && old[next].peer.id == listed.key.id;
        follow_listed(turn, stored ? &old[next++] : NULL, &listed);
    }
    while (next < page->out.count) follow_unlisted(turn, &old[next++]);
    commit_outlinks(turn);
}

static void end_page(struct turn *turn, enum letter_kind kind, struct stamp stamp,
                     struct bytes redirect) {
    struct page *page = turn->page;
    struct endings *endings = page_endings(turn->log->heap, page);
    struct stamp *newest =
        kind == LETTER_NOT_FOUND ? &endings->not_found[stamp_spelling(stamp)] : &endings->gone;
    if (stamp_newer(*newest, stamp)) return;
    *newest = stamp;
    turn->stamps_changed = true;
    if (kind != LETTER_NOT_FOUND) endings_set_redirect(turn->log->heap, endings, redirect);
    VEC_EACH (link, &page->out) {
        struct stamp basis = link->stamp ? own_stamp(page, link) : page->list;
        if (page_upholds(page, basis)) continue;
        /* After a 404, a link's own stamp must still outrank older events in other spellings. */
        drop_outlink(turn, link, stamp_newer(basis, endings->gone) ? link->stamp : 0,
                     stamp.time_ms);
    }
    commit_outlinks(turn);
}

static void see_page(struct turn *turn, struct stamp stamp) {
    struct ledger *ledger = turn->ledger;
    if (!ledger->first_crawl.order || stamp_newer(ledger->first_crawl, stamp))
        ledger->first_crawl = stamp;
    if (!stamp_newer(stamp, turn->page->seen)) return;
    turn->page->seen = stamp;
    turn->stamps_changed = true;
}

/* Applies the events of one link, which stand at `order[0]` and on, and returns how many. */
static size_t follow_link_events(struct turn *turn, const struct keyed *order, size_t most) {
    struct page *page = turn->page;
    const struct link *old = links_find(&page->out, order->key);
    struct stamp newest = own_stamp(page, old);
    const struct target *winner = NULL;
    bool live = link_is_live(old);
    size_t count = 0;
    for (; count < most && order[count].key == order->key; count++) {
        const struct link_event *event = &turn->forest->events.items[order[count].value];
        if (stamp_newer(newest, event->stamp) || stamp_newer(page->list, event->stamp) ||
            (page->endings && stamp_newer(page->endings->gone, event->stamp)))
            continue;
        newest = event->stamp;
        winner = &event->target;
        if (live == (winner->tag & TAG_LIVE && page_upholds(page, newest))) continue;
        live = !live;
        flip_outlink(turn, winner, live ? 1 : -1, newest.time_ms);
    }
    if (winner)
        VEC_PUSH(&turn->forest->changes,
                 (struct link){winner->key, (winner->tag & ~(uint32_t)TAG_LIVE) | live * TAG_LIVE,
                               page_keep_stamp(turn->log->heap, page, newest)});
    return count;
}

static void apply_link_events(struct turn *turn) {
    struct forest *forest = turn->forest;
    if (forest->events.count == 0) return;
    forest->order.count = 0;
    VEC_EACH (event, &forest->events) {
        if (event->target.tag & TAG_LIVE) see_page(turn, event->stamp);
        VEC_PUSH(&forest->order, (struct keyed){event->target.key.id, forest->order.count});
    }
    keyed_sort(&forest->order);
    for (size_t i = 0; i < forest->order.count;)
        i += follow_link_events(turn, forest->order.items + i, forest->order.count - i);
    commit_outlinks(turn);
    forest->events.count = 0;
}

static void note_status(struct turn *turn, bool *crawled, int64_t time_ms) {
    if (*crawled == (page_status(turn->page) == PAGE_CRAWLED)) return;
    *crawled = !*crawled;
    ledger_activity(turn->ledger,
                    time_ms)[*crawled ? ACTIVITY_PAGES_ADDED : ACTIVITY_PAGES_REMOVED]++;
}

static void apply_page_event(struct turn *turn, enum letter_kind kind, struct stamp stamp,
                             struct bytes rest) {
    if (kind == LETTER_LIST || kind == LETTER_SEEN) {
        ledger_activity(turn->ledger, stamp.time_ms)[ACTIVITY_FETCHES]++;
        see_page(turn, stamp);
        if (kind == LETTER_LIST) replace_list(turn, stamp, rest);
    } else {
        end_page(turn, kind, stamp, rest);
    }
}

/* Link events that follow each other are applied together, as that moves the list once. */
static void apply_events(struct turn *turn, const struct letter *letters, size_t count,
                         bool crawled) {
    struct forest *forest = turn->forest;
    for (const struct letter *letter = letters; letter < letters + count; letter++) {
        if (letter->kind == LETTER_INLINK) continue;
        struct bytes body = letter->body;
        struct stamp stamp = {0};
        ledger_name(turn->ledger, wire_take_text(&body));
        if (letter->kind == LETTER_LINKS) {
            while (body.size) {
                stamp_take(&body, &stamp);
                VEC_PUSH(&forest->events,
                         (struct link_event){
                             target_take(forest->task->state, &body, letter->to.host), stamp});
            }
            continue;
        }
        apply_link_events(turn);
        note_status(turn, &crawled, turn->page->seen.time_ms);
        stamp_take(&body, &stamp);
        apply_page_event(turn, letter->kind, stamp, body);
        note_status(turn, &crawled, stamp.time_ms);
    }
    apply_link_events(turn);
    note_status(turn, &crawled, turn->page->seen.time_ms);
    if (turn->stamps_changed) page_log_stamps(turn->log, turn->page);
}

static void credit_source(struct turn *turn, const struct link *inlink, int sign) {
    if (tag_type(inlink->tag) == LINK_EXTERNAL)
        credits_add(&turn->forest->credits, inlink->peer.host, inlink->tag, sign);
    else
        count_link_as(&turn->ledger->counts, COUNT_BOTH_CRAWLED, inlink->tag, sign);
}

static struct link take_inlink(struct turn *turn, const struct letter *letter) {
    struct bytes body = letter->body;
    struct link link = {.peer = {letter->to.host, wire_take_hash(&body)}};
    link.tag = (uint32_t)wire_take(&body);
    if (tag_type(link.tag) != LINK_EXTERNAL) return link;
    link.peer.host = wire_take_hash(&body);
    ledger_name(turn->ledger, wire_take_text(&body));
    return link;
}

static void apply_inlinks(struct turn *turn, const struct letter *letters, size_t count,
                          bool crawled) {
    struct forest *forest = turn->forest;
    keyed_list *order = &forest->order;
    order->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct bytes body = letters[i].body;
        if (letters[i].kind == LETTER_INLINK)
            VEC_PUSH(order, (struct keyed){wire_take_hash(&body), i});
    }
    keyed_sort(order);
    for (size_t i = 0; i < order->count; i++) {
        /* A source's letters alternate between adding and removing, so two in a row cancel. */
        if (i + 1 < order->count && order->items[i + 1].key == order->items[i].key) {
            i++;
            continue;
        }
        struct link link = take_inlink(turn, &letters[order->items[i].value]);
        int sign = link_is_live(&link) ? 1 : -1;
        if (crawled) credit_source(turn, &link, sign);
        if (tag_type(link.tag) == LINK_EXTERNAL)
            counts_add(&turn->ledger->counts, COUNT_INBOUND_LINKS, sign);
        const struct link *reverse = page_may_link_to(turn->page, link.peer.id)
                                         ? links_find(&turn->page->out, link.peer.id)
                                         : NULL;
        if (link_is_live(reverse))
            count_link_as(&turn->ledger->counts, COUNT_BIDIRECTIONAL, reverse->tag, sign);
        VEC_PUSH(&forest->changes, link);
    }
    page_set_links(turn->log, turn->page, &turn->page->in, forest->changes.items,
                   forest->changes.count);
    forest->changes.count = 0;
}

void page_receive(struct forest *forest, struct node *node, const struct letter *letters,
                  size_t count) {
    struct page *page = (struct page *)node;
    struct turn turn = {.forest = forest,
                        .page = page,
                        .ledger = ledger_for(forest, node->key.host),
                        .log = &forest->store.log,
                        .has_query = path_has_query(node_text(node))};
    struct page_profile before = profile_of(page);
    bool was_crawled = before.status == PAGE_CRAWLED;
    apply_events(&turn, letters, count, was_crawled);
    bool crawled = page_status(page) == PAGE_CRAWLED;
    if (crawled != was_crawled)
        VEC_EACH (inlink, &page->in) credit_source(&turn, inlink, crawled ? 1 : -1);
    apply_inlinks(&turn, letters, count, crawled);

    struct page_profile after = profile_of(page);
    if (memcmp(&before, &after, sizeof after) != 0) {
        count_profile(&turn, &before, -1);
        count_profile(&turn, &after, 1);
    }
    directory_tell(forest, node, turn.directory);
}
