/* What a crawler's fetch of one URL means, whichever format recorded it. */
#pragma once

#include "events/event.h"

/* What is not known is empty. */
struct fetch {
    struct bytes url;
    int status;
    struct bytes content_type, location;
};

enum fetch_kind { FETCH_PAGE, FETCH_REDIRECT, FETCH_GONE, FETCH_SKIPPED };

/* A fetch with no content type may be a page: see html_is_likely(). For one that changes nothing,
 * `skipped` becomes a plural noun to tally it under. */
enum fetch_kind fetch_classify(const struct fetch *fetch, const char **skipped);

#define FETCH_NOT_HTML "responses that are not HTML"

bool fetch_url_is_http(struct bytes url);

/* The event of a fetch that is not skipped. A page's outlinks are left unknown. */
Kith__CrawlEvent fetch_event(struct arena *arena, const struct fetch *fetch, enum fetch_kind kind);

/* Both live in the arena. */
Kith__Outlinks *outlinks_of_html(struct arena *arena, struct bytes page, struct bytes charset);
Kith__Outlinks *outlinks_of_list(struct arena *arena, char **links, size_t count, char *base_url);
