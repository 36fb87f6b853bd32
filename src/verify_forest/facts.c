#include "verify_forest/facts.h"

#include "forest/reader.h"

struct loading {
    struct facts facts;
    struct map place_by_key;
    size_t next;
};

static uint64_t fingerprint(struct node_key key) {
    return hash_number(hash_number(key.host) ^ key.id);
}

static bool take_url(void *argument, const struct node *node) {
    struct loading *loading = argument;
    const struct page *page = (const struct page *)node;
    struct url_fact url = {.key = node->key,
                           .path = arena_text(&loading->facts.arena, node_text(node)),
                           .status = page_status(page)};
    VEC_EACH (link, &page->in) url.stored_inlinks += fingerprint(link->peer);
    map_put(&loading->place_by_key, fingerprint(node->key))->number = loading->facts.urls.count;
    VEC_PUSH(&loading->facts.urls, url);
    return true;
}

static int ascending(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool take_links(void *argument, const struct node *node) {
    struct loading *loading = argument;
    struct facts *facts = &loading->facts;
    struct url_fact *source = &facts->urls.items[loading->next++];
    source->first_link = facts->targets.count;
    VEC_EACH (link, &((const struct page *)node)->out) {
        if (!link_is_live(link)) continue;
        const union map_value *place = map_find(&loading->place_by_key, fingerprint(link->peer));
        facts->missing_targets += !place;
        if (!place) continue;
        VEC_PUSH(&facts->targets, (uint32_t)place->number);
        struct url_fact *target = &facts->urls.items[place->number];
        if (target == source) continue;
        target->implied_inlinks += fingerprint(source->key);
        target->indegree[VARIANT_ALL]++;
        target->indegree[VARIANT_STATIC] +=
            !strchr(source->path, '?') && !strchr(target->path, '?');
    }
    qsort(facts->targets.items + source->first_link, facts->targets.count - source->first_link,
          sizeof(uint32_t), ascending);
    return loading->next < facts->urls.count;
}

struct facts facts_load(struct state *state) {
    struct loading loading = {.facts.slash_as_file = options_flag(state->options, "slash-as-file")};
    VEC_RESERVE(&loading.facts.targets, 1);
    forest_scan(state, SHELF_PAGES, NULL, take_url, &loading);
    if (loading.facts.urls.count) forest_scan(state, SHELF_PAGES, NULL, take_links, &loading);
    VEC_PUSH(&loading.facts.urls, (struct url_fact){.first_link = loading.facts.targets.count});
    loading.facts.urls.count--;
    map_free(&loading.place_by_key);
    return loading.facts;
}

void facts_free(struct facts *facts) {
    VEC_FREE(&facts->urls);
    VEC_FREE(&facts->targets);
    arena_free(&facts->arena);
}
