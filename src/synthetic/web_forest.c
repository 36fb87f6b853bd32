#include "synthetic/web_forest.h"

#include <math.h>

#include "base/limits.h"

/* Drawing until a page is eligible is quickest while at least one in this many is. */
enum { REJECTION_ODDS_MAX = 16 };

void web_add_name(struct buffer *out, uint64_t salt, uint32_t number) {
    static const char *const words[] = {
        "about", "archive", "blog",   "catalog", "docs",    "events", "forum",  "gallery",
        "guide", "help",    "issues", "library", "manual",  "media",  "news",   "people",
        "press", "product", "report", "review",  "service", "shop",   "sports", "topics"};
    buffer_add(out, bytes_of(words[hash_number(salt << 32 | number) % COUNT_OF(words)]));
    char digits[10], *first = digits + sizeof digits;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    buffer_add(out, bytes_at(first, (size_t)(digits + sizeof digits - first)));
}

void web_add_weight(struct web *web, uint32_t page) {
    struct web_directory *directory = web_directory_of(web, page);
    VEC_PUSH(&directory->urn, page);
    VEC_PUSH(&web->hosts.items[directory->host].urn, page);
    if (directory->host) VEC_PUSH(&web->later_urn, page);
    while (directory->parent != WEB_NONE) {
        directory = &web->directories.items[directory->parent];
        directory->weight_below++;
    }
}

static uint32_t add_page_in(struct web *web, uint32_t directory) {
    uint32_t page = (uint32_t)web->directory_of.count;
    VEC_PUSH(&web->directory_of, directory);
    VEC_PUSH(&web->growth_urn, directory);
    VEC_PUSH(&web->hosts.items[web->directories.items[directory].host].pages, page);
    web->directories.items[directory].urls++;
    web_add_weight(web, page);
    return page;
}

/* Its URL is what web->texts has gained since directory.text_start. */
static uint32_t add_directory(struct web *web, struct web_directory directory) {
    directory.text_size = (uint32_t)(web->texts.size - directory.text_start);
    VEC_PUSH(&web->directories, directory);
    return (uint32_t)web->directories.count - 1;
}

uint32_t web_add_host(struct web *web) {
    struct web_directory root = {
        .host = (uint32_t)web->hosts.count, .parent = WEB_NONE, .text_start = web->texts.size};
    buffer_add(&web->texts, bytes_of("https://"));
    web_add_name(&web->texts, 0, root.host);
    buffer_add(&web->texts, bytes_of(".example/"));
    root.origin_size = (uint32_t)(web->texts.size - root.text_start - 1);
    VEC_PUSH(&web->hosts, (struct web_host){.root = add_directory(web, root)});
    return add_page_in(web, web->hosts.items[root.host].root);
}

uint32_t web_add_page(struct web *web, double delta) {
    uint32_t chosen = web_draw(web, &web->growth_urn);
    struct web_directory *parent = &web->directories.items[chosen];
    if (random_unit(&web->random) < pow(parent->urls + 1, -delta) ||
        parent->depth == DIRECTORY_DEPTH_MAX)
        return add_page_in(web, chosen);

    struct web_directory child = {.host = parent->host,
                                  .parent = chosen,
                                  .depth = parent->depth + 1,
                                  .text_start = web->texts.size,
                                  .origin_size = parent->origin_size};
    char *copy = buffer_extend(&web->texts, parent->text_size);
    memcpy(copy, web->texts.data + parent->text_start, parent->text_size);
    web_add_name(&web->texts, chosen, (uint32_t)parent->children.count);
    buffer_add_char(&web->texts, '/');
    VEC_PUSH(&parent->children, (uint32_t)web->directories.count);
    VEC_PUSH(&web->growth_urn, chosen);
    return add_page_in(web, add_directory(web, child));
}

static struct web_directory *parent_of(const struct web *web, const struct web_directory *child) {
    return child->parent == WEB_NONE ? NULL : &web->directories.items[child->parent];
}

static uint64_t subtree_weight(const struct web_directory *directory) {
    return directory->urn.count + directory->weight_below;
}

static uint64_t draw_below(struct web *web, uint64_t bound) {
    return (uint64_t)(((unsigned __int128)random_next(&web->random) * bound) >> 64);
}

/* The page that holds this unit of the weight below a directory, leaving one child out. The oldest
 * children are the heaviest, so the scans tend to be short. */
static uint32_t page_below(const struct web *web, const struct web_directory *directory,
                           const struct web_directory *left_out, uint64_t unit) {
    for (size_t i = 0;;) {
        const struct web_directory *child = &web->directories.items[directory->children.items[i++]];
        if (child == left_out) continue;
        if (unit >= subtree_weight(child)) {
            unit -= subtree_weight(child);
        } else if (unit < child->urn.count) {
            return child->urn.items[unit];
        } else {
            unit -= child->urn.count;
            directory = child;
            i = 0;
        }
    }
}

static uint64_t weight_above(const struct web *web, const struct web_directory *directory) {
    uint64_t weight = 0;
    while ((directory = parent_of(web, directory))) weight += directory->urn.count;
    return weight;
}

static uint32_t choose_up(struct web *web, const struct web_directory *directory) {
    if (directory->depth == 0) return WEB_NONE;
    uint64_t unit = draw_below(web, weight_above(web, directory));
    for (directory = parent_of(web, directory); unit >= directory->urn.count;
         directory = parent_of(web, directory))
        unit -= directory->urn.count;
    return directory->urn.items[unit];
}

static bool on_one_branch(const struct web *web, const struct web_directory *a,
                          const struct web_directory *b) {
    while (a->depth > b->depth) a = parent_of(web, a);
    while (b->depth > a->depth) b = parent_of(web, b);
    return a == b;
}

static uint32_t choose_across(struct web *web, const struct web_directory *directory) {
    const id_list *urn = &web->hosts.items[directory->host].urn;
    uint64_t eligible = urn->count - weight_above(web, directory) - subtree_weight(directory);
    if (eligible == 0) return WEB_NONE;
    while (eligible * REJECTION_ODDS_MAX >= urn->count) {
        uint32_t page = web_draw(web, urn);
        if (!on_one_branch(web, directory, web_directory_of(web, page))) return page;
    }
    for (uint64_t unit = draw_below(web, eligible);; directory = parent_of(web, directory)) {
        const struct web_directory *parent = parent_of(web, directory);
        uint64_t siblings = parent->weight_below - subtree_weight(directory);
        if (unit < siblings) return page_below(web, parent, directory, unit);
        unit -= siblings;
    }
}

static uint32_t choose_external(struct web *web, uint32_t host) {
    if (web->hosts.count == 1) return WEB_NONE;
    const id_list *first = &web->hosts.items[0].urn, *later = &web->later_urn;
    for (;;) {
        if (host && draw_below(web, first->count + later->count) < first->count)
            return web_draw(web, first);
        uint32_t page = web_draw(web, later);
        if (!host || web_directory_of(web, page)->host != host) return page;
    }
}

uint32_t web_choose_target(struct web *web, uint32_t page, enum web_link type) {
    const struct web_directory *directory = web_directory_of(web, page);
    switch (type) {
    case WEB_INTRA: return web_draw(web, &directory->urn);
    case WEB_UP: return choose_up(web, directory);
    case WEB_DOWN:
        return directory->weight_below
                   ? page_below(web, directory, NULL, draw_below(web, directory->weight_below))
                   : WEB_NONE;
    case WEB_ACROSS: return choose_across(web, directory);
    default: return choose_external(web, directory->host);
    }
}

void web_free(struct web *web) {
    VEC_EACH (directory, &web->directories) {
        VEC_FREE(&directory->urn);
        VEC_FREE(&directory->children);
    }
    VEC_EACH (host, &web->hosts) {
        VEC_FREE(&host->pages);
        VEC_FREE(&host->urn);
    }
    VEC_FREE(&web->directory_of);
    VEC_FREE(&web->directories);
    VEC_FREE(&web->hosts);
    VEC_FREE(&web->growth_urn);
    VEC_FREE(&web->later_urn);
    buffer_free(&web->texts);
}
