/* Questions about the crawl. Each is answered by the instance that owns the host. */
#include "api/context.h"
#include "api/peers.h"
#include "api/stored.h"
#include "base/ascii.h"
#include "forest/topics.h"
#include "inspect/inspect.h"

/* Reading through a host of this size takes a few milliseconds. */
enum { USUAL_ROWS = 100, QUICK_HOST_URLS_MAX = 5000 };

struct crawl_question {
    struct api *api;
    struct http_request *request;
    /* As typed: a host or any URL on it. NULL means all hosts. */
    const char *subject;
    int64_t rows;
    /* Where the answer lies, and how it is made. NULL is a 404. */
    const struct topic *table;
    const ProtobufCMessage *(*answer)(const struct crawl_question *question,
                                      struct snapshot *snapshot, const struct url *url);
    /* It reads through the host, and has yet to wait its turn for that. */
    bool needs_turn;
};

enum attempt { ANSWERED, OWNED_ELSEWHERE, TOO_SLOW };

/* Sets the partition in which the answer lies. */
static enum attempt answer_here(const struct crawl_question *question, struct snapshot *snapshot,
                                struct url_parser *parser, uint32_t *partition) {
    struct http_request *request = question->request;
    struct state *state = snapshot->state;
    struct url url;
    if (question->subject) {
        enum url_outcome outcome = url_parse_typed(parser, bytes_of(question->subject), &url);
        if (outcome != URL_OK) {
            http_reply_error(request, MHD_HTTP_BAD_REQUEST, "the URL or host '%.200s' %s",
                             question->subject, url_outcome_text(outcome));
            return ANSWERED;
        }
        *partition = state_partition(state, state_hash(state, url.host));
    }
    struct error error;
    if (!snapshot_holds(snapshot, question->table, *partition, &error)) return OWNED_ELSEWHERE;
    if (question->needs_turn &&
        inspect_locality(state, &url.host, &request->arena)->urls > QUICK_HOST_URLS_MAX)
        return TOO_SLOW;
    const ProtobufCMessage *answer =
        question->answer(question, snapshot, question->subject ? &url : NULL);
    if (!state_ok(state, &error))
        http_reply_error(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error.text);
    else if (answer)
        http_reply_json(request, MHD_HTTP_OK, answer);
    else
        http_reply_error(request, MHD_HTTP_NOT_FOUND, "nothing is known of %.200s",
                         question->subject);
    return ANSWERED;
}

static void ask(void *argument) {
    struct crawl_question *question = argument;
    struct api *api = question->api;
    struct snapshot snapshot;
    if (!stored_enter(api->stored, &snapshot, question->request)) return;
    uint32_t partition = 0;
    struct url_parser *parser = url_parser_open(snapshot.state->options);
    enum attempt attempt = answer_here(question, &snapshot, parser, &partition);
    url_parser_close(parser);
    stored_leave(api->stored, &snapshot);
    question->needs_turn = false;
    if (attempt == TOO_SLOW) lane_run(&api->scans, question->request, ask, question);
    if (attempt == OWNED_ELSEWHERE)
        peers_ask(api->peers, question->request, question->table, partition,
                  http_token(api->server));
}

static const ProtobufCMessage *answer_locality(const struct crawl_question *question,
                                               struct snapshot *snapshot, const struct url *url) {
    return &inspect_locality(snapshot->state, url ? &url->host : NULL, &question->request->arena)
                ->base;
}

void api_locality(void *argument, struct http_request *request) {
    const char *host = http_query(request, "host");
    ask(&(struct crawl_question){argument, request, host,
                                 .table = host ? &forest_table : &totals_table,
                                 .answer = answer_locality});
}

/* The far end of an external link is named by its own host's forest. */
static void drop_external_examples(Kith__DirectoryListing *listing) {
    size_t kept = 0;
    for (size_t i = 0; i < listing->n_examples; i++)
        if (strcmp(listing->examples[i]->type, link_type_names[LINK_EXTERNAL]) != 0)
            listing->examples[kept++] = listing->examples[i];
    listing->n_examples = kept;
}

static const ProtobufCMessage *answer_directory(const struct crawl_question *question,
                                                struct snapshot *snapshot, const struct url *url) {
    const char *given = http_query(question->request, "path");
    struct buffer path = {0};
    if (given && *given != '/') buffer_add_char(&path, '/');
    buffer_add(&path, given ? bytes_of(given) : url->path);
    if (!ascii_ends_with(buffer_bytes(&path), "/")) buffer_add_char(&path, '/');
    struct arena *arena = &question->request->arena;
    size_t rows = (size_t)question->rows;
    Kith__DirectoryListing *listing =
        http_query(question->request, "only")
            ? inspect_subdirectories(snapshot->state, url->host, buffer_bytes(&path), rows, arena)
            : inspect_directory(snapshot->state, url->host, buffer_bytes(&path), LINK_TYPES, rows,
                                arena);
    buffer_free(&path);
    if (!listing) return NULL;
    if (!snapshot_holds_all(snapshot, &forest_table, &(struct error){0}))
        drop_external_examples(listing);
    return &listing->base;
}

void api_directories(void *argument, struct http_request *request) {
    struct crawl_question question = {
        argument,          request,       http_query_required(request, "host"),
        USUAL_ROWS,        &forest_table, answer_directory,
        .needs_turn = true};
    if (!question.subject || !http_query_int(request, "n", 1, ANSWER_ROWS_MAX, &question.rows))
        return;
    const char *only = http_query(request, "only");
    if (only && strcmp(only, "subdirectories") != 0)
        http_reply_error(request, MHD_HTTP_BAD_REQUEST, "'only' takes the word subdirectories");
    else
        ask(&question);
}
