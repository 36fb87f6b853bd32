#include <inttypes.h>
#include <stdio.h>

#include "cli/crawl_query.h"
#include "forest/report.h"

static const struct option_spec directory_options[] = {
    {"type", OPTION_CHOICE, "external|self|intra_directory|up|down|across",
     .help = "Give example links of this type only"},
    {0},
};

static void add_directory(struct columns *table, const Kith__Directory *directory) {
    columns_add(table, "%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, directory->path,
                directory->urls, directory->subdirectories, directory->subtree_urls,
                directory->subtree_pages);
    for (size_t i = 0; i < LINK_TYPES; i++)
        columns_add(table, "\t%" PRIu64, report_links_of(directory->subtree_links, shown_types[i]));
    columns_add(table, "\n");
}

static void print_listing(const Kith__DirectoryListing *listing) {
    struct columns table = {.alignment = "lrrrrrrrrrr"};
    columns_add(
        &table,
        "%s\tURLs\tsubdirectories\tall URLs\tcrawled\tintra\tup\tdown\tacross\texternal\tself\n",
        listing->host);
    add_directory(&table, listing->directory);
    for (size_t i = 0; i < listing->n_subdirectories; i++)
        add_directory(&table, listing->subdirectories[i]);
    columns_print(&table);

    table.alignment = "llrr";
    if (listing->n_urls) columns_add(&table, "\nURL\tstatus\tinlinks\toutlinks\n");
    for (size_t i = 0; i < listing->n_urls; i++) {
        const Kith__Page *page = listing->urls[i];
        columns_add(&table, "%s\t%s\t%" PRIu64 "\t%" PRIu64 "\n", page->url, page->status,
                    page->indegree, page->outdegree);
    }
    columns_print(&table);

    table.alignment = "lll";
    if (listing->n_examples) columns_add(&table, "\nExample\tsource\ttarget\n");
    for (size_t i = 0; i < listing->n_examples; i++) {
        const Kith__Link *link = listing->examples[i];
        columns_add(&table, "%s\t%s\t%s\n", link->type, link->source, link->target);
    }
    columns_print(&table);
}

static bool answer(struct crawl_query *query, struct error *error) {
    const char *wanted = options_text(query->call->options, "type");
    enum link_type type = 0;
    while (type < LINK_TYPES && !(wanted && strcmp(wanted, link_type_names[type]) == 0)) type++;
    struct buffer path = {0};
    buffer_add(&path, query->url.path);
    if (query->url.path.data[query->url.path.size - 1] != '/') buffer_add_char(&path, '/');
    const Kith__DirectoryListing *listing =
        inspect_directory(query->state, *query->host, buffer_bytes(&path), type,
                          crawl_query_limit(query), &query->arena);
    if (!listing)
        error_set(error, "no known URL lies under %.*s%s", BYTES_ARG(*query->host),
                  buffer_text(&path));
    else if (!crawl_query_print_json(query, &listing->base))
        print_listing(listing);
    buffer_free(&path);
    return listing != NULL;
}

static enum exit_code run(const struct invocation *call) {
    return crawl_query_run(call, call->arguments[0], NEEDS_ALL, answer);
}

const struct command directory_command = {
    .name = "directory",
    .usage = "--state DIR HOST[/PATH/] [--type TYPE] [-n 20]",
    .summary = "Show one directory's children, counts and example links",
    .details =
        "From \"all URLs\" on, the columns cover the whole subtree. Links count at their source.",
    .options = OPTION_TABLES(state_options, directory_options, limit_options, json_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
