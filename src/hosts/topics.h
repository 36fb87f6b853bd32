/* The topics and options of closeness. */
#pragma once

#include "base/options.h"
#include "dataflow/topic.h"
#include "proto/closeness.pb-c.h"
#include "url/url.h"

extern const struct topic seed_changes_topic, seed_table, published_table, closeness_topic;

/* --seed-host and --default-seeds */
extern const struct option_spec seed_options[];

/* The canonical host of a host name or URL, which lasts until the parser's next call. */
MUST_USE bool seed_parse(struct url_parser *parser, const char *text, struct bytes *host,
                         struct error *error);
