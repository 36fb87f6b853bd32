#include "cli/crawl_query.h"

static void print_explanation(const Kith__Explanation *link) {
    struct columns table = {.alignment = "ll"};
    columns_add(&table, "source\t%s\n", link->source);
    if (*link->target) columns_add(&table, "target\t%s\n", link->target);
    columns_add(&table, "type\t%s\nwhy\t%s\n", link->type, link->why);
    if (link->distance_case) columns_add(&table, "tree distance\t%u\n", link->tree_distance);
    if (*link->target) columns_add(&table, "static\t%s\n", link->is_static ? "yes" : "no");
    columns_print(&table);
}

static bool explain(const struct invocation *call, const struct options *url_rules,
                    struct error *error) {
    struct arena arena = {0};
    Kith__Explanation link;
    bool explained =
        inspect_explain(url_rules, call->arguments[0], call->arguments[1], &arena, &link, error);
    if (explained && options_flag(call->options, "json"))
        command_print_json(&link.base);
    else if (explained)
        print_explanation(&link);
    arena_free(&arena);
    return explained;
}

static bool explain_as_stored(const struct invocation *call, struct snapshot *snapshot,
                              struct error *error) {
    return explain(call, snapshot->state->options, error);
}

static enum exit_code run(const struct invocation *call) {
    struct error error;
    if (!options_given(call->options, "state"))
        return explain(call, call->options, &error) ? EXIT_OK : command_failed(&error);
    for (const struct option_spec *option = url_options; option->name; option++)
        if (options_given(call->options, option->name))
            return command_misused(call, "with --state, --%s comes from there", option->name);
    return command_query(call, explain_as_stored);
}

const struct command explain_command = {
    .name = "explain",
    .usage = "SOURCE TARGET [--state DIR]",
    .summary = "Show one link's canonical URLs, its type, and why",
    .details =
        "TARGET is resolved against SOURCE, like an href. With --state, the URL options are\n"
        "those of that state.",
    .options = OPTION_TABLES(state_options, url_options, json_options),
    .arguments_min = 2,
    .arguments_max = 2,
    .run = run,
};
