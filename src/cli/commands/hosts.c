#include <inttypes.h>
#include <math.h>

#include "cli/crawl_query.h"
#include "forest/report.h"
#include "inspect/fields.h"

/* The fields that a measure adds up: one, or the six types of a group such as "links". */
static flat_fields fields_of_measure(const char *measure) {
    flat_fields fields = flat_fields_of(&kith__locality__descriptor, not_of_a_host);
    size_t kept = 0, size = strlen(measure);
    VEC_EACH (field, &fields) {
        bool in_group = field->depth == 2 &&
                        field->steps[0]->descriptor == &kith__link_counts__descriptor &&
                        strncmp(field->name, measure, size) == 0 && field->name[size] == '.';
        bool is_number = field->steps[field->depth - 1]->type != PROTOBUF_C_TYPE_STRING;
        if (in_group || (is_number && strcmp(field->name, measure) == 0))
            fields.items[kept++] = *field;
    }
    fields.count = kept;
    return fields;
}

static bool check_measure(const char *measure, struct error *error) {
    flat_fields fields = fields_of_measure(measure);
    bool known = fields.count > 0;
    VEC_FREE(&fields);
    return known || FAIL(error,
                         "'%.100s' is no number in `kith locality --host HOST --json`; try "
                         "pages, links, links.across or health.orphans",
                         measure);
}

static const struct option_spec hosts_options[] = {
    {"sort", OPTION_TEXT, "MEASURE", "pages",
     "Any number in a host's JSON, such as urls, links, links.up or spread.observed.across",
     .check = check_measure},
    {"ascending", OPTION_FLAG, .help = "Put the smallest first"},
    {0},
};

struct ranked_host {
    double order;
    double value; /* NAN if the host lacks the measure */
    Kith__Locality *record;
};

struct ranking {
    flat_fields measure;
    bool ascending;
    bool cut; /* the first `limit` hosts are sorted, so a worse one than their last can go */
    size_t limit;
    VEC(struct ranked_host) hosts;
    struct buffer packed;
};

static int best_first(const void *left, const void *right) {
    const struct ranked_host *a = left, *b = right;
    if (a->order == b->order) return strcmp(a->record->host, b->record->host);
    return a->order < b->order ? 1 : -1;
}

static void keep_best(struct ranking *ranking, size_t count) {
    if (ranking->hosts.count)
        qsort(ranking->hosts.items, ranking->hosts.count, sizeof(struct ranked_host), best_first);
    while (ranking->hosts.count > count)
        kith__locality__free_unpacked(ranking->hosts.items[--ranking->hosts.count].record, NULL);
}

static void rank_host(void *argument, const ProtobufCMessage *record) {
    struct ranking *ranking = argument;
    struct ranked_host host = {.record = (Kith__Locality *)record};
    VEC_EACH (field, &ranking->measure) {
        double part;
        host.value += flat_number(field, record, &part) ? part : (double)NAN;
    }
    host.order = isnan(host.value)    ? -(double)INFINITY
                 : ranking->ascending ? -host.value
                                      : host.value;
    if (ranking->hosts.count / 2 >= ranking->limit) {
        keep_best(ranking, ranking->limit);
        ranking->cut = true;
    }
    if (ranking->cut && best_first(&host, &ranking->hosts.items[ranking->limit - 1]) > 0) return;
    ranking->packed.size = 0;
    message_pack(&ranking->packed, record);
    host.record =
        kith__locality__unpack(NULL, ranking->packed.size, (uint8_t *)ranking->packed.data);
    INVARIANT(host.record);
    VEC_PUSH(&ranking->hosts, host);
}

static void add_row(struct columns *table, const struct ranked_host *host, bool shows_measure) {
    const Kith__Locality *record = host->record;
    uint64_t links = report_links_sum(record->links);
    columns_add(table, "%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, record->host,
                record->pages, record->urls, record->directories, links);
    for (size_t i = 0; i < LINK_TYPES - 1; i++)
        columns_add(table, "\t%.1f%%",
                    percent((double)report_links_of(record->links, shown_types[i]), (double)links));
    if (shows_measure && !isnan(host->value))
        columns_add(table, "\t%.*f", host->value == rint(host->value) ? 0 : 4, host->value);
    columns_add(table, "\n");
}

static bool answer(struct crawl_query *query, struct error *error) {
    (void)error;
    const struct options *options = query->call->options;
    const char *measure = options_text(options, "sort");
    struct ranking ranking = {.measure = fields_of_measure(measure),
                              .ascending = options_flag(options, "ascending"),
                              .limit = crawl_query_limit(query)};
    inspect_hosts(query->state, NULL, rank_host, &ranking);
    keep_best(&ranking, ranking.limit);

    struct columns table = {.alignment = "lrrrrrrrrrr"};
    bool shows_measure = options_given(options, "sort");
    if (!options_flag(options, "json"))
        columns_add(
            &table,
            "host\tpages\tURLs\tdirectories\tlinks\tintra\tup\tdown\tacross\texternal%s%s\n",
            shows_measure ? "\t" : "", shows_measure ? measure : "");
    VEC_EACH (host, &ranking.hosts)
        if (!crawl_query_print_json(query, &host->record->base))
            add_row(&table, host, shows_measure);
    columns_print(&table);
    keep_best(&ranking, 0);
    VEC_FREE(&ranking.hosts);
    VEC_FREE(&ranking.measure);
    buffer_free(&ranking.packed);
    return true;
}

static enum exit_code run(const struct invocation *call) {
    return crawl_query_run(call, NULL, NEEDS_SCOPE, answer);
}

const struct command hosts_command = {
    .name = "hosts",
    .usage = "--state DIR [--sort MEASURE] [-n 20]",
    .summary = "List the hosts of a crawl, sorted by any measure",
    .options = OPTION_TABLES(state_options, hosts_options, limit_options, json_options),
    .run = run,
};
