/* What the commands that look into a crawl share. */
#pragma once

#include "cli/columns.h"
#include "cli/command.h"
#include "inspect/inspect.h"

extern const struct option_spec host_options[];  /* --host */
extern const struct option_spec limit_options[]; /* -n */

struct crawl_query {
    const struct invocation *call;
    struct snapshot *snapshot;
    struct state *state;
    struct url url;           /* what the user named, if anything */
    const struct bytes *host; /* its host, or NULL for all hosts */
    struct arena arena;
};

/* What an answer reads. Where other instances own a part of that, there is no answer. */
enum crawl_needs {
    NEEDS_COUNTERS, /* those of the host, or the totals */
    NEEDS_SCOPE,    /* the forest of the host, or all forests */
    NEEDS_ALL,      /* all forests, to name the far ends of links */
};

/* Opens --state, and calls `answer`. `subject` is a host or URL as typed, or NULL. */
enum exit_code crawl_query_run(const struct invocation *call, const char *subject,
                               enum crawl_needs needs,
                               bool (*answer)(struct crawl_query *query, struct error *error));

/* -n, where 0 means no limit. */
size_t crawl_query_limit(const struct crawl_query *query);
/* Prints the message if --json is given, and returns whether it did. */
bool crawl_query_print_json(const struct crawl_query *query, const ProtobufCMessage *message);

/* The order in which tables show the types. */
extern const enum link_type shown_types[LINK_TYPES];

struct time_text {
    char text[48];
};

/* In UTC, to the minute. */
struct time_text time_text_of(int64_t time_ms);

static inline double percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}
