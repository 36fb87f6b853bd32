/* URLs as kith identifies them. ada parses and resolves by the WHATWG standard, unless the text is
 * plain (plain.h). What is left to do here is to drop all that is not part of a page's identity. */
#pragma once

#include "base/buffer.h"
#include "base/options.h"

/* What counts as the same page and the same directory. All are stored with the state. */
extern const struct option_spec url_options[];

/* The ways to write one page that a server may answer differently, as bits. */
enum { SPELLING_HTTPS = 1, SPELLING_WWW = 2, SPELLINGS = 4 };

struct url {
    struct bytes host; /* with the port, unless that is the default */
    struct bytes path; /* with the query */
    uint8_t spelling;
};

enum url_outcome { URL_OK, URL_OTHER_SCHEME, URL_INVALID, URL_TOO_LONG, URL_TOO_DEEP };

/* Completes "the URL ...". */
const char *url_outcome_text(enum url_outcome outcome);

/* For one thread. `options` must know url_options and outlive it; NULL means the defaults. */
struct url_parser *url_parser_open(const struct options *options);
void url_parser_close(struct url_parser *parser);

/* Parses an absolute URL. Any `url` may borrow from the text, and lasts until the next call. */
MUST_USE enum url_outcome url_parse(struct url_parser *parser, struct bytes text, struct url *url);

/* Parses a page's URL, and makes it the base for url_resolve(). */
MUST_USE enum url_outcome url_enter_page(struct url_parser *parser, struct bytes text,
                                         struct url *url);
/* The same for what a person types, where "example.org" and "example.org/a" will do. */
MUST_USE enum url_outcome url_parse_typed(struct url_parser *parser, struct bytes text,
                                          struct url *url);
/* Follows a <base href>. Like a browser, it ignores one that does not parse. */
void url_rebase(struct url_parser *parser, struct bytes href);
MUST_USE enum url_outcome url_resolve(struct url_parser *parser, struct bytes href,
                                      struct url *url);

/* Adds a Kafka key that is equal for all spellings of one page, under any options. */
void url_add_order_key(struct buffer *key, struct bytes url);
