/* What the commands that ask the recommender share. */
#pragma once

#include "cli/command.h"
#include "recommender/answer.h"
#include "recommender/panel.h"
#include "recommender/view.h"

extern const struct option_spec count_options[];   /* -n */
extern const struct option_spec explain_options[]; /* --explain */

struct rating_query {
    const struct invocation *call;
    struct recommender *view;
    struct panel panel;
};

/* The command must list pool_options. Fails if the state has no ratings and never had a scale. */
MUST_USE bool rating_query_open(struct rating_query *query, const struct invocation *call,
                                struct snapshot *snapshot, struct error *error);
void rating_query_close(struct rating_query *query);

struct question {
    char *user, *item; /* the item is NULL where only users are asked about */
    uint32_t item_number;
};

/* Appends whole lines to `out`. It runs on any thread, with the question's user in focus. */
typedef void question_answerer(const void *argument, struct taste *taste,
                               const struct question *question, struct arena *arena,
                               struct buffer *out);

/* Prints the answers in the order of the questions. Those are the command's arguments or, without
 * any, the lines of standard input, which are answered as they come. */
MUST_USE bool rating_query_run(struct rating_query *query, bool with_items,
                               question_answerer *answer, const void *argument,
                               struct error *error);

/* Appends the id, made safe for a terminal and a tab-separated line, and then a tab. */
void add_column(struct buffer *out, const char *id);
/* Whether answers are to be JSON. */
bool rating_query_wants_json(const struct invocation *call);
