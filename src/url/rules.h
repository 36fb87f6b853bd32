/* The URL options, applied to the parts of a parsed URL. */
#pragma once

#include "url/url.h"

struct url_rules {
    bool keep_www, fold_index, drop_sessions, by_domain;
    char *const *dropped;
    size_t dropped_count;
};

/* NULL gives the defaults. The rules borrow from the options. */
struct url_rules url_rules_from(const struct options *options);

/* As the standard serialises them. The port, with its ':', follows the name in memory. */
struct url_parts {
    struct bytes name, port, path; /* the path with the query */
    bool is_domain;
};

/* `url` points into the parts or, where they had to change, into `out`. Adds to url->spelling. */
void url_rules_apply(const struct url_rules *rules, const struct url_parts *parts,
                     struct buffer *out, struct url *url);

/* Adds "host/path" for people to read, with a subdomain back in its place. */
void url_add_text(struct buffer *out, struct bytes host, struct bytes path);
