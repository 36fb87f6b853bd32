#include "cli/crawl_query.h"

#include <time.h>

#include "forest/reader.h"
#include "forest/topics.h"
#include "system/log.h"

const struct option_spec host_options[] = {
    {"host", OPTION_TEXT, "HOST", .help = "Only this host; any URL on it will do"},
    {0},
};

const struct option_spec limit_options[] = {
    {"limit", OPTION_INT, "N", "20", "The most rows of each list; 0 shows all", .high = 1e15,
     .letter = 'n'},
    {0},
};

const enum link_type shown_types[LINK_TYPES] = {LINK_INTRA_DIRECTORY, LINK_UP,       LINK_DOWN,
                                                LINK_ACROSS,          LINK_EXTERNAL, LINK_SELF};

/* command_query() hands this on as the call that it starts with. */
struct question {
    struct invocation call;
    const char *subject;
    enum crawl_needs needs;
    bool (*answer)(struct crawl_query *query, struct error *error);
};

static bool holds_what_it_needs(const struct crawl_query *query, enum crawl_needs needs,
                                struct error *error) {
    struct state *state = query->state;
    bool one_host = query->host && needs != NEEDS_ALL;
    uint64_t host = one_host ? state_hash(state, *query->host) : 0;
    if (one_host
            ? !snapshot_holds(query->snapshot, &forest_table, state_partition(state, host), error)
        : needs == NEEDS_COUNTERS ? !snapshot_holds(query->snapshot, &totals_table, 0, error)
                                  : !snapshot_holds_all(query->snapshot, &forest_table, error))
        return false;
    if (forest_unfinished(state, one_host ? &host : NULL))
        log_warning("the forests have not settled, so this leaves out some of what has been read");
    return true;
}

static bool ask(const struct invocation *call, struct snapshot *snapshot, struct error *error) {
    const struct question *question = (const struct question *)call;
    struct crawl_query query = {.call = call, .snapshot = snapshot, .state = snapshot->state};
    struct url_parser *parser = url_parser_open(snapshot->state->options);
    enum url_outcome outcome = URL_OK;
    if (question->subject) {
        outcome = url_parse_typed(parser, bytes_of(question->subject), &query.url);
        query.host = &query.url.host;
    }
    bool answered = outcome == URL_OK ? holds_what_it_needs(&query, question->needs, error) &&
                                            question->answer(&query, error)
                                      : FAIL(error, "the URL or host '%.200s' %s",
                                             question->subject, url_outcome_text(outcome));
    url_parser_close(parser);
    arena_free(&query.arena);
    return answered;
}

enum exit_code crawl_query_run(const struct invocation *call, const char *subject,
                               enum crawl_needs needs,
                               bool (*answer)(struct crawl_query *query, struct error *error)) {
    struct question question = {*call, subject, needs, answer};
    return command_query(&question.call, ask);
}

size_t crawl_query_limit(const struct crawl_query *query) {
    int64_t limit = options_int(query->call->options, "limit");
    return limit ? (size_t)limit : SIZE_MAX;
}

bool crawl_query_print_json(const struct crawl_query *query, const ProtobufCMessage *message) {
    bool wanted = options_flag(query->call->options, "json");
    if (wanted) command_print_json(message);
    return wanted;
}

struct time_text time_text_of(int64_t time_ms) {
    struct time_text result;
    struct tm parts;
    gmtime_r(&(time_t){time_ms / 1000}, &parts);
    strftime(result.text, sizeof result.text, "%F %H:%M", &parts);
    return result;
}
