/* The hyperlinks of an HTML page. */
#pragma once

#include "base/arena.h"

struct html_links {
    char **links; /* the href of each `a` and `area`, in order */
    size_t count; /* it stops one past PAGE_LINKS_MAX */
    char *base;   /* the href of the first `base` that has one, or "" */
};

/* The results are UTF-8 and live in the arena. The page's encoding is the first of: its byte-order
 * mark, `charset` (which may be empty), its `meta` element, UTF-8 if that fits, Windows-1252. */
struct html_links html_links(struct arena *arena, struct bytes page, struct bytes charset);

/* The charset that a Content-Type names, or nothing. */
struct bytes html_charset_of(struct bytes content_type);
/* Whether a body of no stated type begins as HTML does. */
bool html_is_likely(struct bytes body);
