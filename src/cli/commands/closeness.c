/* Solves afresh from the stored host graph, so any host can be asked about. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "cli/columns.h"
#include "cli/command.h"
#include "gen/solver.h"
#include "hosts/graph.h"
#include "hosts/table.h"
#include "system/log.h"
#include "system/pool.h"

static const struct option_spec ranking_options[] = {
    {"top", OPTION_INT, "N", "20", "Hosts in each list; 0 is all", .high = UINT32_MAX,
     .letter = 'n'},
    {"frontier", OPTION_FLAG, .help = "Print only the uncrawled hosts, as `seed TAB host TAB gen`"},
    {"tolerance", OPTION_REAL, "ERROR", "1e-4", "The largest relative error", .low = 1e-9,
     .high = 0.5},
    {0},
};

struct loading {
    struct host_graph *hosts;
    const struct topic *table;
};

static bool load_row(void *argument, struct bytes key, struct bytes value) {
    const struct loading *loading = argument;
    host_graph_apply(loading->hosts, loading->table, key, value);
    return true;
}

static bool load_table(struct snapshot *snapshot, struct host_graph *hosts,
                       const struct topic *table, struct error *error) {
    if (!snapshot_holds_all(snapshot, table, error)) return false;
    for (uint32_t partition = 0; partition < snapshot->state->partitions; partition++)
        state_scan(snapshot->state, table, partition, bytes_of(""), load_row,
                   &(struct loading){hosts, table});
    return true;
}

static bool name_seeds(const struct options *options, struct host_graph *hosts, host_list *seeds,
                       struct error *error) {
    struct url_parser *parser = url_parser_open(hosts->state->options);
    size_t count, known = hosts->hosts.count;
    char *const *texts = options_list(options, "seed-host", &count);
    for (size_t i = 0; i < count; i++) {
        struct bytes host;
        if (!seed_parse(parser, texts[i], &host, error)) break;
        char *name = memory_text(host);
        uint32_t node = host_graph_node(hosts, name);
        if (node >= known) error_set(error, "the crawl has no host %s", name);
        free(name);
        if (node >= known) break;
        VEC_PUSH(seeds, node);
    }
    url_parser_close(parser);
    if (count == 0) *seeds = host_graph_seeds(hosts, (size_t)options_int(options, "default-seeds"));
    return seeds->count >= count;
}

struct ranking {
    struct arena arena;
    Kith__ClosenessRanking message;
};

struct query {
    const struct host_graph *hosts;
    size_t top;
    struct ranking *rankings; /* by seed */
};

static Kith__ClosenessRanking__Host *new_entry(struct arena *arena, const struct graph_host *host,
                                               double gen) {
    Kith__ClosenessRanking__Host *entry = ARENA_ARRAY(arena, Kith__ClosenessRanking__Host, 1);
    kith__closeness_ranking__host__init(entry);
    entry->host = host->name;
    entry->gen = gen;
    entry->crawled = host->crawled;
    return entry;
}

struct naming {
    const struct graph_host *hosts;
    const uint32_t *nodes;
};

static int by_name(const void *left, const void *right, void *argument) {
    const struct naming *naming = argument;
    const struct keyed *a = left, *b = right;
    return strcmp(naming->hosts[naming->nodes[a->value]].name,
                  naming->hosts[naming->nodes[b->value]].name);
}

/* Many hosts are linked alike, and their order should not depend on the state's hash seed. */
static void sort_ties(keyed_list *order, struct naming naming) {
    for (size_t start = 0, end = 0; start < order->count; start = end) {
        while (end < order->count && order->items[end].key == order->items[start].key) end++;
        qsort_r(order->items + start, end - start, sizeof *order->items, by_name, &naming);
    }
}

static void rank(void *argument, size_t index, const struct solution *solution) {
    const struct query *query = argument;
    const struct graph_host *hosts = query->hosts->hosts.items;
    keyed_list order = solution_order(solution, NULL, true, 0);
    sort_ties(&order, (struct naming){hosts, solution->nodes});
    struct arena *arena = &query->rankings[index].arena;
    Kith__ClosenessRanking *ranking = &query->rankings[index].message;
    kith__closeness_ranking__init(ranking);
    size_t top = query->top && query->top < order.count ? query->top : order.count;
    ranking->seed = hosts[solution->root].name;
    ranking->reachable = order.count;
    ranking->error_bound = solution->bound;
    ranking->closest = ARENA_ARRAY(arena, Kith__ClosenessRanking__Host *, top);
    ranking->frontier = ARENA_ARRAY(arena, Kith__ClosenessRanking__Host *, top);
    VEC_EACH (item, &order) {
        const struct graph_host *host = &hosts[solution->nodes[item->value]];
        double gen = solution->gens[item->value];
        ranking->uncrawled += !host->crawled;
        if (ranking->n_closest < top)
            ranking->closest[ranking->n_closest++] = new_entry(arena, host, gen);
        if (ranking->n_frontier < top && !host->crawled)
            ranking->frontier[ranking->n_frontier++] = new_entry(arena, host, gen);
    }
    VEC_FREE(&order);
}

static void print_list(const char *title, Kith__ClosenessRanking__Host *const *entries,
                       size_t count) {
    if (count == 0) return;
    struct columns columns = {.alignment = "lrl"};
    columns_add(&columns, "%s\tGEN\tcrawled\n", title);
    for (size_t i = 0; i < count; i++)
        columns_add(&columns, "%s\t%#.4g\t%s\n", entries[i]->host, entries[i]->gen,
                    entries[i]->crawled ? "yes" : "no");
    putchar('\n');
    columns_print(&columns);
}

static void print_ranking(const struct options *options, const Kith__ClosenessRanking *ranking,
                          bool first) {
    if (options_flag(options, "json")) {
        command_print_json(&ranking->base);
    } else if (options_flag(options, "frontier")) {
        for (size_t i = 0; i < ranking->n_frontier; i++)
            printf("%s\t%s\t%.12g\n", ranking->seed, ranking->frontier[i]->host,
                   ranking->frontier[i]->gen);
    } else {
        printf("%sSeed %s reaches %" PRIu64 " host%s, with %" PRIu64 " uncrawled\n",
               first ? "" : "\n", ranking->seed, ranking->reachable,
               ranking->reachable == 1 ? "" : "s", ranking->uncrawled);
        print_list("closest", ranking->closest, ranking->n_closest);
        print_list("frontier", ranking->frontier, ranking->n_frontier);
    }
}

static bool print_rankings(const struct options *options, struct host_graph *hosts, host_list seeds,
                           struct error *error) {
    double old_weight, weight, bound = 0, tolerance = options_real(options, "tolerance");
    VEC_EACH (pair, &hosts->pending)
        if (pair->a != pair->b) host_graph_update(hosts, *pair, &old_weight, &weight);
    struct query query = {hosts, (size_t)options_int(options, "top"),
                          NEW_ARRAY(struct ranking, seeds.count)};
    struct workers *workers = pool_open((size_t)options_int(options, "threads"));
    struct solver *solver = solver_open(&hosts->graph, kernel_available(0), workers);
    solver_run(solver, seeds.items, seeds.count, tolerance, rank, &query);
    solver_close(solver);
    pool_close(workers);
    for (size_t i = 0; i < seeds.count; i++) {
        print_ranking(options, &query.rankings[i].message, i == 0);
        bound = fmax(bound, query.rankings[i].message.error_bound);
        arena_free(&query.rankings[i].arena);
    }
    free(query.rankings);
    if (seeds.count == 0)
        log_info("there are no seeds: crawl a host, or name one with --seed-host");
    return bound <= tolerance ||
           FAIL(error, "the tolerance was not met: values are within %.3g only", bound);
}

static bool answer(const struct invocation *call, struct snapshot *snapshot, struct error *error) {
    struct host_graph hosts = {.state = snapshot->state};
    host_list seeds = {0};
    bool answered = load_table(snapshot, &hosts, &host_graph_table, error) &&
                    load_table(snapshot, &hosts, &seed_table, error) &&
                    state_ok(snapshot->state, error) &&
                    name_seeds(call->options, &hosts, &seeds, error) &&
                    print_rankings(call->options, &hosts, seeds, error);
    VEC_FREE(&seeds);
    host_graph_free(&hosts);
    return answered;
}

static enum exit_code run(const struct invocation *call) {
    return command_query(call, answer);
}

const struct command closeness_command = {
    .name = "closeness",
    .usage = "--state DIR [--seed-host HOST...]",
    .summary = "The hosts closest to each seed, and the closest that are not yet crawled",
    .details =
        "Closeness is the GEN that a host feels towards the seed, so smaller is closer. The\n"
        "seeds are the state's own, unless --seed-host names others.",
    .options =
        OPTION_TABLES(state_options, seed_options, ranking_options, json_options, pool_options),
    .run = run,
};
