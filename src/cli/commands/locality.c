#include <inttypes.h>
#include <stdio.h>

#include "cli/crawl_query.h"
#include "forest/report.h"
#include "system/log.h"

enum { DISTANCES_SHOWN = 8, SLASH_ADVICE_PAGES_MIN = 5 };

static const struct option_spec locality_options[] = {
    {"static", OPTION_FLAG, .help = "Show the tables for static links, as the paper does"},
    {"sample", OPTION_INT, "N", NULL,
     "Add clustering and mutuality from N samples, and bits per link; reads every link", .low = 2,
     .high = 1e9},
    {0},
};

static void print_types(const Kith__LinkCounts *const columns[3], const char *title) {
    struct columns table = {.alignment = "lrrrrrr"};
    columns_add(&table, "%s\tall\t\tboth crawled\t\tbidirectional\n", title);
    for (size_t row = 0; row < LINK_TYPES; row++) {
        columns_add(&table, "%s", link_type_names[shown_types[row]]);
        for (size_t i = 0; i < 3; i++) {
            uint64_t links = report_links_of(columns[i], shown_types[row]);
            columns_add(&table, "\t%" PRIu64 "\t%.1f%%", links,
                        percent((double)links, (double)report_links_sum(columns[i])));
        }
        columns_add(&table, "\n");
    }
    columns_add(&table, "total\t%" PRIu64 "\t\t%" PRIu64 "\t\t%" PRIu64 "\n",
                report_links_sum(columns[0]), report_links_sum(columns[1]),
                report_links_sum(columns[2]));
    putchar('\n');
    columns_print(&table);
}

static void print_shares(const Kith__LinkSpread *spread) {
    struct columns table = {.alignment = "lrrrr"};
    columns_add(&table, "Within a host\tintra_directory\tup\tdown\tacross\n");
    for (int random = 0; random < 2; random++) {
        const Kith__LinkShares *shares = random ? spread->random : spread->observed;
        columns_add(&table, "%s\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%\n",
                    random ? "random targets" : "observed", 100 * shares->intra_directory,
                    100 * shares->up, 100 * shares->down, 100 * shares->across);
    }
    putchar('\n');
    columns_print(&table);
}

static void add_distances(struct columns *table, const char *type, const Kith__Distances *distances,
                          bool random) {
    double shown[DISTANCES_SHOWN] = {0}, sum = 0;
    for (size_t i = 0; i < distances->n_observed; i++) {
        double links = random ? distances->random[i] : (double)distances->observed[i];
        shown[i < DISTANCES_SHOWN ? i : DISTANCES_SHOWN - 1] += links;
        sum += links;
    }
    columns_add(table, "%s%s", type, random ? ", random" : "");
    for (size_t i = 0; i < DISTANCES_SHOWN; i++)
        columns_add(table, "\t%.1f%%", percent(shown[i], sum));
    columns_add(table, "\n");
}

static void print_distances(const Kith__LinkSpread *spread) {
    struct columns table = {.alignment = "lrrrrrrrr"};
    columns_add(&table, "Tree distance\t1\t2\t3\t4\t5\t6\t7\t8+\n");
    const Kith__Distances *by_type[] = {spread->up, spread->down, spread->across};
    for (size_t row = 0; row < 2 * COUNT_OF(by_type); row++)
        add_distances(&table, link_type_names[LINK_UP + row / 2], by_type[row / 2], row % 2);
    putchar('\n');
    columns_print(&table);
}

static void add_quantile(struct columns *table, const Kith__Distribution *values, double share) {
    uint64_t count = 0;
    for (size_t bin = 0; bin < values->n_count; bin++) count += values->count[bin];
    size_t bin = 0;
    for (uint64_t passed = values->count[0]; (double)passed < share * (double)count;)
        passed += values->count[++bin];
    columns_add(table, "\t%" PRIu64, values->low[bin]);
    if (values->high[bin] > values->low[bin]) columns_add(table, "-%" PRIu64, values->high[bin]);
}

static void add_distribution(struct columns *table, const char *name,
                             const Kith__Distribution *values) {
    if (!values || values->n_count == 0) return;
    columns_add(table, "%s", name);
    add_quantile(table, values, 0.5);
    add_quantile(table, values, 1);
    if (values->power_law)
        columns_add(table, "\tx^-%.2f from %" PRIu64 "\t%.3f\tmu %.2f, sigma %.2f\t%.3f",
                    values->power_law->exponent, values->power_law->minimum,
                    values->power_law->distance, values->lognormal->mu, values->lognormal->sigma,
                    values->lognormal->distance);
    columns_add(table, "\n");
}

static void print_distributions(const Kith__ForestShape *shape, const Kith__LinkSpread *spread) {
    struct columns table = {.alignment = "lrrlrlr"};
    columns_add(&table, "Distribution\tmedian\tlargest\tpower law\tmisfit\tlognormal\tmisfit\n");
    add_distribution(&table, "indegree", spread->indegree);
    add_distribution(&table, "outdegree", spread->outdegree);
    add_distribution(&table, "pages per host", shape->pages_per_host);
    add_distribution(&table, "directories per host", shape->directories_per_host);
    add_distribution(&table, "URLs per directory", shape->directories->urls);
    add_distribution(&table, "subdirectories", shape->directories->subdirectories);
    putchar('\n');
    columns_print(&table);
}

static void print_estimate(const char *name, const Kith__Estimate *estimate) {
    if (estimate) printf("%s %.4f ± %.4f\n", name, estimate->value, estimate->standard_error);
}

static void print_tables(const Kith__Locality *record, bool only_static) {
    if (*record->host)
        printf("%s: ", record->host);
    else
        printf("%" PRIu64 " hosts, ", record->hosts);
    printf("%" PRIu64 " crawled pages, %" PRIu64 " known URLs, %" PRIu64 " directories\n",
           record->pages, record->urls, record->directories);
    printf("%.1f%% of URLs have a query, and %.1f%% lie in leaf directories\n",
           100 * record->shape->query_share, 100 * record->shape->leaf_share);
    printf("%" PRIu64 " orphans, %" PRIu64 " links to gone pages, %" PRIu64 " to redirects\n",
           record->health->orphans, record->health->links_to_gone,
           record->health->links_to_redirects);
    const Kith__LinkCounts *all[] = {record->links, record->both_crawled, record->bidirectional};
    const Kith__LinkCounts *statics[] = {record->static_links, record->static_both_crawled,
                                         record->static_bidirectional};
    const Kith__LinkSpread *spread = only_static ? record->static_spread : record->spread;
    print_types(only_static ? statics : all, only_static ? "Static links" : "Links");
    print_shares(spread);
    print_distances(spread);
    print_distributions(record->shape, spread);
    const Kith__GraphMeasures *graph = only_static ? record->static_graph : record->graph;
    if (!graph) return;
    printf("\n%.2f bits per link, against %.2f for random targets\n", graph->bits_per_link,
           graph->random_bits_per_link);
    print_estimate("clustering", graph->clustering);
    print_estimate("mutuality", graph->mutuality);
}

static void advise(const struct crawl_query *query, const Kith__Locality *record) {
    if (query->host && record->urls == 0) log_warning("no URL of %s is known", record->host);
    if (record->pages >= SLASH_ADVICE_PAGES_MIN &&
        2 * record->health->slash_pages > record->pages &&
        !options_flag(query->state->options, "slash-as-file"))
        log_info("most pages end in '/', which makes each a directory of its own; to count them as "
                 "files, read the crawl into a new state with --slash-as-file");
}

static bool answer(struct crawl_query *query, struct error *error) {
    (void)error;
    const struct options *options = query->call->options;
    Kith__Locality *record = inspect_locality(query->state, query->host, &query->arena);
    if (options_given(options, "sample"))
        inspect_graph(query->state, query->host, (size_t)options_int(options, "sample"), record,
                      &query->arena);
    advise(query, record);
    if (!crawl_query_print_json(query, &record->base))
        print_tables(record, options_flag(options, "static"));
    return true;
}

static enum exit_code run(const struct invocation *call) {
    bool reads_links = options_given(call->options, "sample");
    return crawl_query_run(call, options_text(call->options, "host"),
                           reads_links ? NEEDS_SCOPE : NEEDS_COUNTERS, answer);
}

const struct command locality_command = {
    .name = "locality",
    .usage = "--state DIR [--host HOST] [--json]",
    .summary = "Show how a crawl, or one host, is built and linked",
    .options = OPTION_TABLES(state_options, host_options, locality_options, json_options),
    .run = run,
};
