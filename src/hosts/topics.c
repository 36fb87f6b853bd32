#include "hosts/topics.h"

const struct topic seed_changes_topic = {.name = "closeness-seed-changes", .kind = TOPIC_ROUTED};
const struct topic seed_table = {.name = "closeness-seeds", .kind = TOPIC_SHARED};
const struct topic published_table = {.name = "closeness-published", .kind = TOPIC_STATE};
const struct topic closeness_topic = {
    .name = "closeness", .kind = TOPIC_LATEST, .message = &kith__closeness__descriptor};

bool seed_parse(struct url_parser *parser, const char *text, struct bytes *host,
                struct error *error) {
    struct url url;
    enum url_outcome outcome = url_parse_typed(parser, bytes_of(text), &url);
    if (outcome != URL_OK)
        return FAIL(error, "the seed \"%.100s\" %s", text, url_outcome_text(outcome));
    *host = url.host;
    return true;
}

static bool check_seed(const char *text, struct error *error) {
    struct url_parser *parser = url_parser_open(NULL);
    struct bytes host;
    bool valid = seed_parse(parser, text, &host, error);
    url_parser_close(parser);
    return valid;
}

const struct option_spec seed_options[] = {
    {"seed-host", OPTION_LIST, "HOST", .help = "Rank hosts by closeness to this one",
     .check = check_seed},
    {"default-seeds", OPTION_INT, "N", "3", "With no other seeds, take the first N hosts crawled",
     .high = 100},
    {0},
};
