#include "cli/rating_query.h"
#include "formats/source.h"
#include "system/pool.h"
#include "json/writer.h"

static void add_line(const void *argument, struct taste *taste, const struct question *question,
                     struct arena *arena, struct buffer *out) {
    (void)argument, (void)arena;
    struct forecast forecast = forecast_rating(taste, question->item_number);
    add_column(out, question->user);
    add_column(out, question->item);
    buffer_printf(out, "%.6g\n", matrix_rating(&taste->model->matrix, forecast.value));
}

static void add_json(const void *reasons, struct taste *taste, const struct question *question,
                     struct arena *arena, struct buffer *out) {
    Kith__Request request = KITH__REQUEST__INIT;
    request.user = question->user;
    request.items = (char *[]){question->item};
    request.n_items = 1;
    json_add_message(out, &answer_request(taste, &request, *(const size_t *)reasons, arena)->base);
    buffer_add_char(out, '\n');
}

static bool predict(const struct invocation *call, struct snapshot *snapshot, struct error *error) {
    struct rating_query query;
    if (!rating_query_open(&query, call, snapshot, error)) return false;
    size_t reasons = (size_t)options_int(call->options, "explain");
    bool ok = rating_query_run(&query, true, rating_query_wants_json(call) ? add_json : add_line,
                               &reasons, error);
    rating_query_close(&query);
    return ok;
}

static enum exit_code run(const struct invocation *call) {
    if (call->count == 1) return command_misused(call, "name a user and at least one item");
    return command_query(call, predict);
}

const struct command predict_command = {
    .name = "predict",
    .usage = "--state DIR < PAIRS\n--state DIR USER ITEM...",
    .summary = "Predict the ratings that users would give items",
    .details = "Each line in is `user TAB item`, and each line out is `user TAB item TAB rating`.\n"
               "With --json, each answer also says what it rests on.",
    .options =
        OPTION_TABLES(state_options, json_options, explain_options, source_options, pool_options),
    .arguments_max = SIZE_MAX,
    .run = run,
};
