/* The topics and options of closeness. */
#pragma once

#include "base/options.h"
#include "dataflow/topic.h"
#include "proto/closeness.pb-c.h"
#include "url/url.h"

extern const struct topic seed_changes_topic, seed_table, published_table, closeness_topic;

/* Each seed costs memory, and a published record, for every host. */
enum { SEEDS_MAX = 1000 };

/* --seed-host and --default-seeds */
extern const struct option_spec seed_options[];

static inline bool seed_is_chosen(const Kith__Seed *seed) {
    return seed->configured || seed->event == KITH__SEED__EVENT__ADDED;
}

/* The canonical host of a host name or URL, which lasts until the parser's next call. */
MUST_USE bool seed_parse(struct url_parser *parser, const char *text, struct bytes *host,
                         struct error *error);
