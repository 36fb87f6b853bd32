#include "hosts/ranking.h"

#include "gen/solver.h"
#include "hosts/graph.h"
#include "hosts/table.h"

static bool find_seed(struct host_graph *hosts, struct url_parser *parser, const char *text,
                      host_list *seeds, struct error *error) {
    struct bytes host;
    if (!seed_parse(parser, text, &host, error)) return false;
    uint32_t node = host_graph_find(hosts, state_hash(hosts->state, host));
    if (node == HOST_NONE) return FAIL(error, "the crawl has no host %.*s", BYTES_ARG(host));
    VEC_PUSH(seeds, node);
    return true;
}

static bool find_seeds(struct host_graph *hosts, const struct ranking_request *request,
                       host_list *seeds, struct error *error) {
    if (request->seed_count == 0) *seeds = host_graph_seeds(hosts, request->default_seeds);
    struct url_parser *parser = url_parser_open(hosts->state->options);
    bool found = true;
    for (size_t i = 0; found && i < request->seed_count; i++)
        found = find_seed(hosts, parser, request->seeds[i], seeds, error);
    url_parser_close(parser);
    return found;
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

struct entry {
    const struct graph_host *host;
    double gen;
};

typedef VEC(struct entry) entries;

/* One seed's lists, as a worker leaves them: the arena is for one thread. */
struct draft {
    entries closest, frontier;
};

struct query {
    const struct graph_host *hosts;
    size_t top;
    struct draft *drafts;
    Kith__ClosenessRanking *rankings;
};

static void draft_ranking(void *argument, size_t index, const struct solution *solution) {
    const struct query *query = argument;
    struct draft *draft = &query->drafts[index];
    Kith__ClosenessRanking *ranking = &query->rankings[index];
    keyed_list order = solution_order(solution, NULL, true, 0);
    sort_ties(&order, (struct naming){query->hosts, solution->nodes});
    kith__closeness_ranking__init(ranking);
    ranking->reachable = order.count;
    ranking->error_bound = solution->bound;
    VEC_EACH (item, &order) {
        struct entry entry = {&query->hosts[solution->nodes[item->value]],
                              solution->gens[item->value]};
        if (!*entry.host->name) continue;
        ranking->uncrawled += !entry.host->crawled;
        if (draft->closest.count < query->top) VEC_PUSH(&draft->closest, entry);
        if (draft->frontier.count < query->top && !entry.host->crawled)
            VEC_PUSH(&draft->frontier, entry);
    }
    VEC_FREE(&order);
}

/* Frees the list. */
static Kith__ClosenessRanking__Host **to_messages(entries *list, struct arena *arena,
                                                  size_t *count) {
    Kith__ClosenessRanking__Host **messages =
        ARENA_ARRAY(arena, Kith__ClosenessRanking__Host *, list->count);
    *count = 0;
    VEC_EACH (entry, list) {
        Kith__ClosenessRanking__Host *message = ARENA_ARRAY(arena, Kith__ClosenessRanking__Host, 1);
        kith__closeness_ranking__host__init(message);
        message->host = arena_text(arena, bytes_of(entry->host->name));
        message->gen = entry->gen;
        message->crawled = entry->host->crawled;
        messages[(*count)++] = message;
    }
    VEC_FREE(list);
    return messages;
}

static struct rankings solve(struct host_graph *hosts, host_list seeds,
                             const struct ranking_request *request, struct arena *arena) {
    while (!host_graph_build(hosts)) continue;
    struct query query = {hosts->hosts.items, request->top ? request->top : SIZE_MAX,
                          NEW_ARRAY(struct draft, seeds.count),
                          ARENA_ARRAY(arena, Kith__ClosenessRanking, seeds.count)};
    struct solver *solver = solver_open(&hosts->graph, kernel_available(0), request->workers);
    solver_run(solver, seeds.items, seeds.count, request->tolerance, draft_ranking, &query);
    solver_close(solver);
    for (size_t i = 0; i < seeds.count; i++) {
        Kith__ClosenessRanking *ranking = &query.rankings[i];
        ranking->seed = arena_text(arena, bytes_of(query.hosts[seeds.items[i]].name));
        ranking->closest = to_messages(&query.drafts[i].closest, arena, &ranking->n_closest);
        ranking->frontier = to_messages(&query.drafts[i].frontier, arena, &ranking->n_frontier);
    }
    free(query.drafts);
    return (struct rankings){query.rankings, seeds.count};
}

bool rank_hosts(struct state *state, const struct ranking_request *request, struct arena *arena,
                struct rankings *rankings, struct error *error) {
    struct host_graph hosts = {.state = state};
    for (uint32_t partition = 0; partition < state->partitions; partition++) {
        host_graph_load(&hosts, &host_graph_table, partition);
        host_graph_load(&hosts, &seed_table, partition);
    }
    host_list seeds = {0};
    bool ranked = find_seeds(&hosts, request, &seeds, error);
    *rankings = ranked ? solve(&hosts, seeds, request, arena) : (struct rankings){0};
    VEC_FREE(&seeds);
    host_graph_free(&hosts);
    for (size_t i = 0; i < rankings->count; i++)
        if (rankings->items[i].error_bound > request->tolerance)
            return FAIL(error, "the tolerance was not met for %s: the error may be %.3g",
                        rankings->items[i].seed, rankings->items[i].error_bound);
    return ranked;
}
