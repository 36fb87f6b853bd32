#include "events/fetch.h"

#include <stdio.h>

#include "base/ascii.h"
#include "base/text.h"
#include "html/links.h"

bool fetch_url_is_http(struct bytes url) {
    return ascii_starts_with(url, "http://") || ascii_starts_with(url, "https://");
}

static bool may_be_html(struct bytes content_type) {
    struct bytes type = ascii_trim(ascii_take_until(&content_type, ';'));
    type = ascii_take_until(&type, ',');
    type = ascii_take_until(&type, ' ');
    return !type.size || ascii_is_among(type, "text/html application/xhtml+xml");
}

enum fetch_kind fetch_classify(const struct fetch *fetch, const char **skipped) {
    int status = fetch->status;
    bool moved = (status >= 301 && status <= 303) || status == 307 || status == 308;
    if (status == 404 || status == 410) return FETCH_GONE;
    if (moved && fetch->location.size) return FETCH_REDIRECT;
    if (status / 100 == 2 && may_be_html(fetch->content_type)) return FETCH_PAGE;
    *skipped = status / 100 == 2 ? FETCH_NOT_HTML
               : status == 304   ? "responses that say not modified"
               : moved           ? "redirects without a Location"
                                 : "failed fetches";
    return FETCH_SKIPPED;
}

/* Headers are bytes. Those that are not UTF-8 are escaped, as a browser would request them. */
static char *url_text(struct arena *arena, struct bytes url) {
    if (ascii_only(url) || text_is_utf8(url)) return event_text(arena, url);
    char *text = arena_alloc(arena, 3 * url.size + 1), *out = text;
    for (size_t i = 0; i < url.size; i++) {
        uint8_t byte = (uint8_t)url.data[i];
        out += sprintf(out, byte && byte < 0x80 ? "%c" : "%%%02X", byte);
    }
    return text;
}

Kith__CrawlEvent fetch_event(struct arena *arena, const struct fetch *fetch, enum fetch_kind kind) {
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = url_text(arena, fetch->url);
    event.not_found = kind == FETCH_GONE;
    if (kind == FETCH_REDIRECT) event.redirect = url_text(arena, fetch->location);
    return event;
}

Kith__Outlinks *outlinks_of_list(struct arena *arena, char **links, size_t count, char *base_url) {
    Kith__Outlinks *outlinks = arena_alloc(arena, sizeof *outlinks);
    kith__outlinks__init(outlinks);
    outlinks->links = links;
    outlinks->n_links = count;
    outlinks->base_url = base_url;
    return outlinks;
}

Kith__Outlinks *outlinks_of_html(struct arena *arena, struct bytes page, struct bytes charset) {
    struct html_links found = html_links(arena, page, charset);
    return outlinks_of_list(arena, found.links, found.count, found.base);
}
