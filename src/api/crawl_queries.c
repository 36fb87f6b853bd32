/* Questions about the crawl. Each is answered by the instance that owns the host. */
#include "api/context.h"
#include "api/peers.h"
#include "api/stored.h"
#include "base/ascii.h"
#include "forest/topics.h"
#include "inspect/inspect.h"

enum { USUAL_ROWS = 100 };

struct crawl_question {
    struct http_request *request;
    /* As typed: a host or any URL on it. NULL means all hosts. */
    const char *subject;
    int64_t rows;
    /* Where the answer lies, and how it is made. NULL is a 404. */
    const struct topic *table;
    const ProtobufCMessage *(*answer)(const struct crawl_question *question,
                                      struct snapshot *snapshot, const struct url *url);
    /* For an answer that takes much memory and time; otherwise NULL. */
    sem_t *turns;
};

/* Returns false if another instance owns the answer, which is then in that partition. */
static bool answer_here(const struct crawl_question *question, struct snapshot *snapshot,
                        struct url_parser *parser, uint32_t *partition) {
    struct http_request *request = question->request;
    struct state *state = snapshot->state;
    struct url url;
    if (question->subject) {
        enum url_outcome outcome = url_parse_typed(parser, bytes_of(question->subject), &url);
        if (outcome != URL_OK) {
            http_reply_error(request, MHD_HTTP_BAD_REQUEST, "the URL or host '%.200s' %s",
                             question->subject, url_outcome_text(outcome));
            return true;
        }
        *partition = state_partition(state, state_hash(state, url.host));
    }
    struct error error;
    if (!snapshot_holds(snapshot, question->table, *partition, &error)) return false;
    while (question->turns && sem_wait(question->turns) != 0) {
    }
    const ProtobufCMessage *answer =
        question->answer(question, snapshot, question->subject ? &url : NULL);
    if (question->turns) sem_post(question->turns);
    if (!state_ok(state, &error))
        http_reply_error(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error.text);
    else if (answer)
        http_reply_json(request, MHD_HTTP_OK, answer);
    else
        http_reply_error(request, MHD_HTTP_NOT_FOUND, "nothing is known of %.200s",
                         question->subject);
    return true;
}

static void ask(struct api *api, const struct crawl_question *question) {
    struct snapshot snapshot;
    if (!stored_enter(api->stored, &snapshot, question->request)) return;
    uint32_t partition = 0;
    struct url_parser *parser = url_parser_open(snapshot.state->options);
    bool answered = answer_here(question, &snapshot, parser, &partition);
    url_parser_close(parser);
    stored_leave(api->stored, &snapshot);
    if (!answered)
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
    ask(argument, &(struct crawl_question){request, host, 0, host ? &forest_table : &totals_table,
                                           answer_locality, NULL});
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
    Kith__DirectoryListing *listing =
        inspect_directory(snapshot->state, url->host, buffer_bytes(&path), LINK_TYPES,
                          (size_t)question->rows, &question->request->arena);
    buffer_free(&path);
    if (!listing) return NULL;
    if (!snapshot_holds_all(snapshot, &forest_table, &(struct error){0}))
        drop_external_examples(listing);
    return &listing->base;
}

void api_directories(void *argument, struct http_request *request) {
    struct crawl_question question = {request,          http_query_required(request, "host"),
                                      USUAL_ROWS,       &forest_table,
                                      answer_directory, &((struct api *)argument)->scan_turns};
    if (question.subject && http_query_int(request, "n", 1, ANSWER_ROWS_MAX, &question.rows))
        ask(argument, &question);
}
