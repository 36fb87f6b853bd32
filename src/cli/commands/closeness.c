#include <inttypes.h>
#include <stdio.h>

#include "cli/columns.h"
#include "cli/command.h"
#include "hosts/ranking.h"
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

static bool answer(const struct invocation *call, struct snapshot *snapshot, struct error *error) {
    if (!snapshot_holds_all(snapshot, &host_graph_table, error) ||
        !snapshot_holds_all(snapshot, &seed_table, error))
        return false;
    const struct options *options = call->options;
    struct ranking_request request = {
        .default_seeds = (size_t)options_int(options, "default-seeds"),
        .top = (size_t)options_int(options, "top"),
        .tolerance = options_real(options, "tolerance"),
        .workers = pool_open((size_t)options_int(options, "threads")),
    };
    request.seeds = options_list(options, "seed-host", &request.seed_count);
    struct arena arena = {0};
    struct rankings rankings;
    bool answered = rank_hosts(snapshot->state, &request, &arena, &rankings, error) &&
                    state_ok(snapshot->state, error);
    for (size_t i = 0; answered && i < rankings.count; i++)
        print_ranking(options, &rankings.items[i], i == 0);
    if (answered && rankings.count == 0)
        log_info("there are no seeds: crawl a host, or name one with --seed-host");
    arena_free(&arena);
    pool_close(request.workers);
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
