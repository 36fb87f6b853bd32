#include <stdio.h>

#include "base/text.h"
#include "cli/rating_query.h"
#include "system/pool.h"

static const struct option_spec neighbours_options[] = {
    {"user", OPTION_TEXT, "ID", .help = "List the users closest to this one"},
    {"item", OPTION_TEXT, "ID", .help = "List the items most like this one"},
    {0},
};

static void print_table(const Kith__Neighbours *list, bool of_user, bool estimated) {
    struct buffer out = {0};
    buffer_printf(&out, "rank\t%s\n",
                  !of_user    ? "item\tsimilarity\ttitle"
                  : estimated ? "user\tweight\testimated_gen"
                              : "user\tweight\tgen");
    for (size_t k = 0; k < list->n_neighbours; k++) {
        const Kith__Neighbour *neighbour = list->neighbours[k];
        buffer_printf(&out, "%zu\t", k + 1);
        add_column(&out, neighbour->id);
        buffer_printf(&out, "%.4g\t", neighbour->weight);
        if (neighbour->closeness_case) buffer_printf(&out, "%.6g", neighbour->gen);
        text_add_printable(&out, bytes_of(neighbour->title));
        buffer_add_char(&out, '\n');
    }
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}

static bool list_neighbours(const struct invocation *call, struct snapshot *snapshot,
                            struct error *error) {
    struct rating_query query;
    if (!rating_query_open(&query, call, snapshot, error)) return false;
    bool of_user = options_given(call->options, "user");
    const char *kind = of_user ? "user" : "item", *id = options_text(call->options, kind);
    struct arena arena = {0};
    const Kith__Neighbours *list = (of_user ? answer_closest_users : answer_similar_items)(
        query.panel.tastes[0], id, (size_t)options_int(call->options, "count"), &arena);
    bool known = list->ratings > 0 || FAIL(error, "the %s '%s' has no ratings", kind, id);
    if (known && options_flag(call->options, "json"))
        command_print_json(&list->base);
    else if (known)
        print_table(list, of_user, !query.view->model.paper);
    arena_free(&arena);
    rating_query_close(&query);
    return known;
}

static enum exit_code run(const struct invocation *call) {
    if (options_given(call->options, "user") == options_given(call->options, "item"))
        return command_misused(call, "give either --user or --item");
    return command_query(call, list_neighbours);
}

const struct command neighbours_command = {
    .name = "neighbours",
    .usage = "--state DIR --user ID [-n 10]\n--state DIR --item ID [-n 10]",
    .summary = "List a user's closest users, or an item's most similar items",
    .options =
        OPTION_TABLES(state_options, neighbours_options, count_options, json_options, pool_options),
    .run = run,
};
