#include <stdio.h>

#include "cli/likes.h"
#include "cli/rating_query.h"
#include "events/values.h"
#include "formats/source.h"
#include "system/log.h"
#include "system/pool.h"
#include "json/writer.h"

/* An id may hold '=' too, so the last one divides. */
static bool parse_rated(const char *text, struct bytes *item, double *rating) {
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text) return false;
    *item = bytes_at(text, (size_t)(equals - text));
    return number_parse(bytes_of(equals + 1), false, rating);
}

static bool check_rated(const char *text, struct error *error) {
    return parse_rated(text, &(struct bytes){0}, &(double){0}) ||
           FAIL(error, "'%s' is not ITEM=RATING", text);
}

static const struct option_spec recommend_options[] = {
    {"exclude", OPTION_LIST, "ITEM", .help = "Never recommend this item"},
    {"candidate", OPTION_LIST, "ITEM", .help = "Choose only among the items named so"},
    {"rated", OPTION_LIST, "ITEM=RATING",
     .help = "Recommend to a guest who gave these ratings, which are not stored",
     .check = check_rated},
    {0},
};

struct asking {
    Kith__Request request;
    size_t reasons;
    bool json;
};

static void add_list(const void *argument, struct taste *taste, const struct question *question,
                     struct arena *arena, struct buffer *out) {
    const struct asking *asking = argument;
    Kith__Request request = asking->request;
    request.user = question->user;
    const Kith__Prediction *answer = answer_request(taste, &request, asking->reasons, arena);
    if (asking->json) {
        json_add_message(out, &answer->base);
        buffer_add_char(out, '\n');
        return;
    }
    for (size_t k = 0; k < answer->n_items; k++) {
        add_column(out, question->user);
        buffer_printf(out, "%zu\t", k + 1);
        add_column(out, answer->items[k]->item);
        buffer_printf(out, "%.6g\n", answer->items[k]->score);
    }
}

static bool focus_on_guest(struct taste *taste, const struct options *options, struct arena *arena,
                           struct error *error) {
    const struct matrix *matrix = &taste->model->matrix;
    size_t count;
    char *const *given = options_list(options, "rated", &count);
    char **items = ARENA_ARRAY(arena, char *, count);
    double *ratings = ARENA_ARRAY(arena, double, count);
    for (size_t k = 0; k < count; k++) {
        struct bytes item;
        INVARIANT(parse_rated(given[k], &item, &ratings[k]));
        if (!scale_holds(matrix->scale, (struct scale){ratings[k], ratings[k]}))
            return FAIL(error, "--rated %s is outside the scale %s", given[k],
                        scale_format(matrix->scale).text);
        items[k] = arena_text(arena, item);
        if (!matrix_profile(matrix, ITEMS, matrix_find(matrix, ITEMS, item))->count)
            log_info("nobody else has rated %s, so it is passed over", items[k]);
    }
    answer_focus_guest(taste, items, ratings, count, arena);
    return true;
}

static bool recommend_to_guest(struct rating_query *query, const struct asking *asking,
                               struct error *error) {
    struct arena arena = {0};
    struct buffer out = {0};
    struct taste *taste = query->panel.tastes[0];
    bool ok = focus_on_guest(taste, query->call->options, &arena, error);
    if (ok) add_list(asking, taste, &(struct question){.user = "guest"}, &arena, &out);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
    arena_free(&arena);
    return ok;
}

static bool recommend(const struct invocation *call, struct snapshot *snapshot,
                      struct error *error) {
    const struct options *options = call->options;
    struct asking asking = {KITH__REQUEST__INIT, (size_t)options_int(options, "explain"),
                            rating_query_wants_json(call)};
    asking.request.top = (uint32_t)options_int(options, "count");
    asking.request.items = (char **)options_list(options, "candidate", &asking.request.n_items);
    asking.request.exclude = (char **)options_list(options, "exclude", &asking.request.n_exclude);

    struct rating_query query;
    if (!rating_query_open(&query, call, snapshot, error)) return false;
    likes_check_state(snapshot->state);
    bool ok = options_given(options, "rated")
                  ? recommend_to_guest(&query, &asking, error)
                  : rating_query_run(&query, false, add_list, &asking, error);
    rating_query_close(&query);
    return ok;
}

static enum exit_code run(const struct invocation *call) {
    if (call->count && options_given(call->options, "rated"))
        return command_misused(call, "name users or give --rated, but not both");
    return command_query(call, recommend);
}

const struct command recommend_command = {
    .name = "recommend",
    .usage = "--state DIR [-n 10] < USERS\n--state DIR USER...\n--state DIR --rated ITEM=RATING...",
    .summary = "List the best items for users",
    .details = "Each line in is a user, and each line out is `user TAB rank TAB item TAB score`.\n"
               "Rated and hidden items are left out. --json adds titles and predicted ratings.",
    .options = OPTION_TABLES(state_options, count_options, recommend_options, json_options,
                             explain_options, source_options, pool_options),
    .arguments_max = SIZE_MAX,
    .run = run,
};
