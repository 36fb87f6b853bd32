#include "cli/rating_query.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/ascii.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/source.h"
#include "system/log.h"
#include "system/pool.h"

/* A user's circle is found once for each batch, so batches of short answers are large. */
enum { PAIRS_PER_BATCH = 1 << 20, USERS_PER_BATCH = 1 << 10 };

const struct option_spec count_options[] = {
    {"count", OPTION_INT, "N", "10", "How many to list", .low = 1, .high = REQUEST_ITEMS_MAX,
     .letter = 'n'},
    {0},
};

const struct option_spec explain_options[] = {
    {"explain", OPTION_INT, "N", "0",
     "Print JSON with up to N of the users, and of the items, behind each answer", .high = 200},
    {0},
};

bool rating_query_wants_json(const struct invocation *call) {
    return options_flag(call->options, "json") || options_int(call->options, "explain");
}

bool rating_query_open(struct rating_query *query, const struct invocation *call,
                       struct snapshot *snapshot, struct error *error) {
    if (!options_text(snapshot->state->options, "scale"))
        return FAIL(error, "this state has no ratings; `kith run --state DIR FILE` adds some");
    struct workers *workers = pool_open((size_t)options_int(call->options, "threads"));
    struct recommender *view = tables_load_view(snapshot->tables, &recommender_view);
    model_derive(&view->model, workers);
    *query = (struct rating_query){call, view, panel_open(&view->model, workers)};
    if (state_ok(snapshot->state, error)) return true;
    rating_query_close(query);
    return false;
}

void rating_query_close(struct rating_query *query) {
    struct workers *workers = query->panel.workers;
    panel_close(&query->panel);
    pool_close(workers);
    recommender_view.close(query->view);
}

void add_column(struct buffer *out, const char *id) {
    text_add_printable(out, bytes_of(id));
    buffer_add_char(out, '\t');
}

struct batch {
    struct rating_query *query;
    question_answerer *answer;
    const void *argument;
    struct arena arena;
    VEC(struct asked {
        struct question question;
        struct bytes answer;
    })
    asked;
    struct desk {
        struct arena scratch, answers;
        struct buffer line;
    } * desks; /* by worker */
    uint64_t total, unknown[2];
};

static void answer_user(void *argument, struct taste *taste, const struct keyed *questions,
                        size_t count, size_t worker) {
    struct batch *batch = argument;
    struct desk *desk = &batch->desks[worker];
    for (size_t k = 0; k < count; k++) {
        struct asked *asked = &batch->asked.items[questions[k].value];
        desk->line.size = 0;
        batch->answer(batch->argument, taste, &asked->question, &desk->scratch, &desk->line);
        asked->answer = arena_copy(&desk->answers, buffer_bytes(&desk->line));
        arena_reset(&desk->scratch);
    }
}

static void flush_batch(void *argument) {
    struct batch *batch = argument;
    panel_run(&batch->query->panel, answer_user, batch);
    VEC_EACH (asked, &batch->asked) fwrite(asked->answer.data, 1, asked->answer.size, stdout);
    fflush(stdout);
    batch->asked.count = 0;
    arena_reset(&batch->arena);
    for (size_t worker = 0; worker < batch->query->panel.workers->count; worker++)
        arena_reset(&batch->desks[worker].answers);
}

static struct bytes without_spaces(struct bytes text) {
    while (text.size && isblank((unsigned char)text.data[0])) text = bytes_after(text, 1);
    while (text.size && isblank((unsigned char)text.data[text.size - 1])) text.size--;
    return text;
}

static struct bytes bare(struct bytes id) {
    id = without_spaces(id);
    bool quoted = id.size > 2 && id.data[0] == '"' && id.data[id.size - 1] == '"';
    return quoted ? bytes_at(id.data + 1, id.size - 2) : id;
}

/* Spaces and quotes around an id count only if there is an id that has them. */
static char *take_id(struct batch *batch, enum axis axis, struct bytes id, uint32_t *number) {
    const struct matrix *matrix = &batch->query->view->model.matrix;
    *number = matrix_find(matrix, axis, id);
    if (*number == NAME_NONE) *number = matrix_find(matrix, axis, id = bare(id));
    batch->unknown[axis] += matrix_profile(matrix, axis, *number)->count == 0;
    return arena_text(&batch->arena, id);
}

static void ask(struct batch *batch, struct bytes user, const struct bytes *item) {
    uint32_t number;
    struct question question = {.user = take_id(batch, USERS, user, &number)};
    if (item) question.item = take_id(batch, ITEMS, *item, &question.item_number);
    panel_ask(&batch->query->panel, number, batch->asked.count);
    VEC_PUSH(&batch->asked, (struct asked){.question = question});
    batch->total++;
    if (batch->asked.count == (item ? PAIRS_PER_BATCH : USERS_PER_BATCH)) flush_batch(batch);
}

/* Further columns are ignored, so a file of ratings can be asked about as it is. */
static bool ask_line(struct batch *batch, struct bytes line, bool with_items, struct error *error) {
    if (without_spaces(line).size == 0) return true;
    if (memchr(line.data, '\0', line.size) || !text_is_utf8(line))
        return FAIL(error, "it is not UTF-8 text; --encoding names another encoding");
    struct bytes user = ascii_take_until(&line, '\t'), item = ascii_take_until(&line, '\t');
    if (!without_spaces(user).size || (with_items && !without_spaces(item).size))
        return FAIL(error, "expected %s", with_items ? "a user, a tab and an item" : "a user");
    if (user.size > ID_BYTES_MAX || (with_items && item.size > ID_BYTES_MAX))
        return FAIL(error, "an id is longer than the limit of %d bytes", ID_BYTES_MAX);
    ask(batch, user, with_items ? &item : NULL);
    return true;
}

static bool ask_input(struct batch *batch, bool with_items, struct error *error) {
    struct source *source = source_open("-", batch->query->call->options);
    source_on_waiting(source, flush_batch, batch);
    bool ok = true;
    for (struct bytes line; ok && source_line(source, &line);)
        ok = ask_line(batch, line, with_items, error) ||
             FAIL_WITHIN(error, "line %" PRIu64, source_line_number(source));
    struct error closing;
    if (!source_close(source, &closing) && ok) ok = FAIL(error, "%s", closing.text);
    return ok || FAIL_WITHIN(error, "standard input");
}

bool rating_query_run(struct rating_query *query, bool with_items, question_answerer *answer,
                      const void *argument, struct error *error) {
    const struct invocation *call = query->call;
    size_t workers = query->panel.workers->count;
    struct batch batch = {query, answer, argument, .desks = NEW_ARRAY(struct desk, workers)};
    for (size_t k = with_items; k < call->count; k++) {
        struct bytes id = bytes_of(call->arguments[k]);
        ask(&batch, with_items ? bytes_of(call->arguments[0]) : id, with_items ? &id : NULL);
    }
    bool ok = call->count || ask_input(&batch, with_items, error);
    flush_batch(&batch);
    if (batch.unknown[USERS])
        log_info("%" PRIu64 " of %" PRIu64 " name a user with no ratings, who gets %s",
                 batch.unknown[USERS], batch.total,
                 with_items ? "the item's usual rating" : "the most liked items");
    if (batch.unknown[ITEMS])
        log_info("%" PRIu64 " of %" PRIu64 " name an item with no ratings, which gets the user's "
                 "usual rating",
                 batch.unknown[ITEMS], batch.total);

    for (struct desk *desk = batch.desks; desk < batch.desks + workers; desk++) {
        arena_free(&desk->scratch);
        arena_free(&desk->answers);
        buffer_free(&desk->line);
    }
    free(batch.desks);
    VEC_FREE(&batch.asked);
    arena_free(&batch.arena);
    return ok;
}
