#include "api/closeness.h"

#include "api/context.h"
#include "api/stored.h"
#include "base/hash.h"
#include "hosts/ranking.h"
#include "hosts/table.h"
#include "proto/api.pb-c.h"
#include "system/monitor.h"

enum { USUAL_ROWS = 20, SLOTS = 64, KEPT_BYTES_MAX = 256 << 10 };

#define TOLERANCE 1e-4

struct ranking_question {
    char *seed; /* empty for the state's own seeds */
    int64_t rows;
    uint64_t graph_version;
};

struct kept_answer {
    struct ranking_question question;
    struct buffer json;
};

struct rankings_kept {
    bool graph_changed;
    _Atomic uint64_t graph_version;
    struct monitor keeping;
    struct kept_answer slots[SLOTS];
};

struct rankings_kept *rankings_open(void) {
    struct rankings_kept *kept = NEW(struct rankings_kept);
    monitor_init(&kept->keeping);
    return kept;
}

void rankings_close(struct rankings_kept *kept) {
    for (size_t i = 0; i < SLOTS; i++) {
        free(kept->slots[i].question.seed);
        buffer_free(&kept->slots[i].json);
    }
    free(kept);
}

void rankings_note_row(struct rankings_kept *kept, const struct outgoing *row) {
    kept->graph_changed |= !row || row->topic == &host_graph_table || row->topic == &seed_table;
}

void rankings_commit(struct rankings_kept *kept) {
    kept->graph_version += kept->graph_changed;
    kept->graph_changed = false;
}

static struct kept_answer *slot_of(struct rankings_kept *kept, struct ranking_question question) {
    return &kept->slots[hash_bytes(bytes_of(question.seed), (uint64_t)question.rows) % SLOTS];
}

/* An answer from a later graph than the one asked about will do. */
static bool serve_kept(struct rankings_kept *kept, struct ranking_question question,
                       struct http_request *request) {
    const struct kept_answer *slot = slot_of(kept, question);
    monitor_enter(&kept->keeping);
    bool found = slot->question.rows == question.rows &&
                 slot->question.graph_version >= question.graph_version &&
                 strcmp(slot->question.seed, question.seed) == 0;
    if (found) buffer_add(&request->reply, buffer_bytes(&slot->json));
    monitor_leave(&kept->keeping);
    if (found) http_reply(request, MHD_HTTP_OK, HTTP_JSON);
    return found;
}

static void keep(struct rankings_kept *kept, struct ranking_question question, struct bytes json) {
    struct kept_answer *slot = slot_of(kept, question);
    question.seed = memory_text(bytes_of(question.seed));
    monitor_enter(&kept->keeping);
    free(slot->question.seed);
    slot->question = question;
    slot->json.size = 0;
    buffer_add(&slot->json, json);
    monitor_leave(&kept->keeping);
}

static bool is_host(const struct state *state, const char *seed, struct error *error) {
    struct url_parser *parser = url_parser_open(state->options);
    bool parsed = seed_parse(parser, seed, &(struct bytes){0}, error);
    url_parser_close(parser);
    return parsed;
}

static unsigned rank(struct snapshot *snapshot, struct ranking_question question,
                     struct arena *arena, struct rankings *rankings, struct error *error) {
    struct state *state = snapshot->state;
    if (!snapshot_holds_all(snapshot, &host_graph_table, error) ||
        !snapshot_holds_all(snapshot, &seed_table, error)) {
        error_set(error, "the host graph is still being restored");
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if (*question.seed && !is_host(state, question.seed, error)) return MHD_HTTP_BAD_REQUEST;
    struct ranking_request asked = {
        .seeds = &question.seed,
        .seed_count = *question.seed != '\0',
        .default_seeds = (size_t)options_int(state->options, "default-seeds"),
        .top = (size_t)question.rows,
        .tolerance = TOLERANCE,
        .workers = &workers_alone,
    };
    bool ranked = rank_hosts(state, &asked, arena, rankings, error);
    if (!state_ok(state, error) || (!ranked && rankings->count))
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    return ranked ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
}

static void solve(struct api *api, struct ranking_question question, struct http_request *request) {
    /* Read before the tables are, so that an answer is never older than its version. */
    question.graph_version = api->rankings->graph_version;
    struct snapshot snapshot;
    if (!stored_enter(api->stored, &snapshot, request)) return;
    struct rankings rankings;
    struct error error;
    unsigned status = rank(&snapshot, question, &request->arena, &rankings, &error);
    stored_leave(api->stored, &snapshot);
    if (status != MHD_HTTP_OK) {
        http_reply_error(request, status, "%s", error.text);
        return;
    }
    Kith__Rankings answer = KITH__RANKINGS__INIT;
    answer.rankings = ARENA_ARRAY(&request->arena, Kith__ClosenessRanking *, rankings.count);
    for (; answer.n_rankings < rankings.count; answer.n_rankings++)
        answer.rankings[answer.n_rankings] = &rankings.items[answer.n_rankings];
    http_reply_json(request, MHD_HTTP_OK, &answer.base);
    if (request->reply.size <= KEPT_BYTES_MAX)
        keep(api->rankings, question, buffer_bytes(&request->reply));
}

struct asking {
    struct api *api;
    struct ranking_question question;
    struct http_request *request;
};

/* One who waited before it may have asked the same. */
static void answer_in_turn(void *argument) {
    const struct asking *asking = argument;
    if (!serve_kept(asking->api->rankings, asking->question, asking->request))
        solve(asking->api, asking->question, asking->request);
}

void api_closeness(void *argument, struct http_request *request) {
    struct api *api = argument;
    const char *seed = http_query(request, "seed");
    struct ranking_question question = {(char *)(seed ? seed : ""), USUAL_ROWS,
                                        api->rankings->graph_version};
    if (!http_query_int(request, "n", 1, ANSWER_ROWS_MAX, &question.rows) ||
        serve_kept(api->rankings, question, request))
        return;
    lane_run(&api->solves, request, answer_in_turn, &(struct asking){api, question, request});
}
