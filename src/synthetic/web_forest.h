/* The growing forest of the web model, and its weighted choices.
 *
 * A page weighs 1 plus its indegree. An urn holds a page once for each unit of weight, so a uniform
 * draw from it is the model's preferential choice. */
#pragma once

#include "base/buffer.h"
#include "base/random.h"

#define WEB_NONE UINT32_MAX

enum web_link { WEB_INTRA, WEB_UP, WEB_DOWN, WEB_ACROSS, WEB_EXTERNAL, WEB_LINK_TYPES };

typedef VEC(uint32_t) id_list;

struct web_directory {
    uint32_t host, parent, depth, urls;
    uint64_t weight_below; /* of the pages in its subdirectories, and theirs */
    id_list urn;
    size_t text_start; /* its URL, in web.texts */
    uint32_t text_size, origin_size;
    id_list children;
};

struct web_host {
    uint32_t root;
    id_list pages, urn;
};

/* Set `random`, and zero the rest. */
struct web {
    struct random random;
    id_list directory_of; /* by page */
    VEC(struct web_directory) directories;
    VEC(struct web_host) hosts;
    id_list growth_urn; /* each directory once for each of its URLs and subdirectories */
    id_list later_urn;  /* for all hosts but the first, which can outweigh the rest together */
    struct buffer texts;
};

/* Each adds one page, and returns it. */
uint32_t web_add_host(struct web *web);
uint32_t web_add_page(struct web *web, double delta);

static inline struct web_directory *web_directory_of(const struct web *web, uint32_t page) {
    return &web->directories.items[web->directory_of.items[page]];
}

static inline uint32_t web_draw(struct web *web, const id_list *urn) {
    return urn->items[random_below(&web->random, (uint32_t)urn->count)];
}

/* A target of this type, by weight, or WEB_NONE if there is none. It may be the page itself. */
uint32_t web_choose_target(struct web *web, uint32_t page, enum web_link type);
void web_add_weight(struct web *web, uint32_t page);
void web_free(struct web *web);

/* Adds a word that depends on the number alone, and then the number. */
void web_add_name(struct buffer *out, uint64_t salt, uint32_t number);
