#include <inttypes.h>

#include "cli/crawl_query.h"
#include "forest/report.h"

static const struct option_spec activity_options[] = {
    {"minutes", OPTION_FLAG, .help = "Show minutes, not hours; these are kept for the total only"},
    {0},
};

static void add_window(struct columns *table, const Kith__Activity *window) {
    columns_add(table, "%s\t%" PRIu64 "\t+%" PRIu64 " -%" PRIu64,
                time_text_of(window->start_ms).text, window->fetches, window->pages_added,
                window->pages_removed);
    for (size_t i = 0; i < LINK_TYPES; i++)
        columns_add(table, "\t+%" PRIu64 " -%" PRIu64,
                    report_links_of(window->links_added, shown_types[i]),
                    report_links_of(window->links_removed, shown_types[i]));
    columns_add(table, "\n");
}

static bool answer(struct crawl_query *query, struct error *error) {
    (void)error;
    Kith__Locality *record = inspect_activity(
        query->state, query->host, options_flag(query->call->options, "minutes"), &query->arena);
    struct columns table = {.alignment = "lrrrrrrrr"};
    if (!options_flag(query->call->options, "json"))
        columns_add(&table,
                    "from (UTC)\tfetches\tpages\tintra\tup\tdown\tacross\texternal\tself\n");
    for (size_t i = 0; i < record->n_activity && i < crawl_query_limit(query); i++)
        if (!crawl_query_print_json(query, &record->activity[i]->base))
            add_window(&table, record->activity[i]);
    columns_print(&table);
    return true;
}

static enum exit_code run(const struct invocation *call) {
    const char *host = options_text(call->options, "host");
    if (host && options_flag(call->options, "minutes"))
        return command_misused(call, "a host's activity is kept by the hour");
    return crawl_query_run(call, host, NEEDS_COUNTERS, answer);
}

const struct command activity_command = {
    .name = "activity",
    .usage = "--state DIR [--host HOST | --minutes] [-n 20]",
    .summary = "Show the pages and links that came and went, hour by hour",
    .options =
        OPTION_TABLES(state_options, host_options, activity_options, limit_options, json_options),
    .run = run,
};
