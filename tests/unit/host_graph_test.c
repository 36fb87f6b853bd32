/* The host graph's blocks, held against a plain matrix of links. */
#include <stdio.h>

#include "base/random.h"
#include "hosts/table.h"
#include "hosts/view.h"
#include "support/crawl.h"
#include "support/graphs.h"
#include "support/test.h"

enum { HOSTS = 1200, HUBS = 3, PAGES = 2 };

struct plain {
    uint8_t links[HOSTS][HOSTS]; /* a bit for each page of the target */
    uint64_t hashes[HOSTS];
};

static struct plain *plain_open(const struct state *state) {
    struct plain *plain = NEW(struct plain);
    for (int host = 0; host < HOSTS; host++) {
        char name[32];
        snprintf(name, sizeof name, "h%d.org", host);
        plain->hashes[host] = state_hash(state, bytes_of(name));
    }
    return plain;
}

static void catch_up(struct host_graph *hosts) {
    while ((!hosts->is_built || hosts->links.build) && !host_graph_build(hosts)) continue;
    double old_weight, weight;
    VEC_EACH (pair, &hosts->pending) host_graph_update(hosts, *pair, &old_weight, &weight);
    hosts->pending.count = 0;
}

static void expect_graph(struct host_graph *hosts, const struct plain *plain) {
    catch_up(hosts);
    uint32_t nodes[HOSTS];
    for (int host = 0; host < HOSTS; host++)
        nodes[host] = host_graph_find(hosts, plain->hashes[host]);
    size_t arcs = 0;
    for (int a = 0; a < HOSTS; a++) {
        double strength = 0;
        for (int b = 0; b < HOSTS; b++) {
            int links =
                __builtin_popcount(plain->links[a][b]) + __builtin_popcount(plain->links[b][a]);
            if (links == 0) continue;
            assert_near(graph_weight(&hosts->graph, nodes[a], nodes[b]), 1 + log(links), 1e-12);
            strength += 1 + log(links);
            arcs++;
        }
        assert_near(graph_node(&hosts->graph, nodes[a])->strength, strength, 1e-6);
    }
    assert_int_equal(hosts->graph.arcs, arcs);
}

static void commit_and_follow(struct driver *driver, struct host_graph *hosts) {
    driver_begin_commit(driver);
    VEC_EACH (running, &driver->bus->engine.tasks)
        VEC_EACH (row, &(*running)->prepared.staged)
            if (row->topic == &host_graph_table)
                host_graph_apply(hosts, row->topic, row->key, row->value);
    driver_end_commit(driver);
}

TEST(hubs_outgrow_their_blocks_and_shrink_again) {
    struct driver *driver = crawl_open("partitions=3 shard-size=2K");
    struct plain *plain = plain_open(driver->state);
    struct host_graph live = {.state = driver->state};
    struct random random = {1};
    int64_t time_ms = 0;
    for (int round = 0; round < 12; round++) {
        driver->bus->engine.catching_up = crawl_cache_is_tiny = round % 3 == 1;
        for (int i = 0; i < 2500; i++) {
            uint32_t from = random_below(&random, i % 16 ? HUBS : HOSTS);
            uint32_t to = (from + 1 + random_below(&random, HOSTS - 1)) % HOSTS;
            uint32_t page = random_below(&random, PAGES);
            bool deleted = random_below(&random, 10) < (round < 7 ? 1 : 9);
            char source[32], target[32];
            snprintf(source, sizeof source, "http://h%u.org/", from);
            snprintf(target, sizeof target, "http://h%u.org/%u", to, page);
            crawl_link(driver, ++time_ms, source, target, deleted);
            plain->links[from][to] &= (uint8_t) ~(1U << page);
            plain->links[from][to] |= (uint8_t)(!deleted << page);
            if (i % 500 == 499) commit_and_follow(driver, &live);
        }
        driver->bus->engine.catching_up = false;
        while (engine_backlog(&driver->bus->engine)) {
            engine_work(&driver->bus->engine);
            commit_and_follow(driver, &live);
        }
        expect_graph(&live, plain);
    }
    assert_int_equal(live.links.deepest_levels.items[host_graph_find(&live, plain->hashes[0])], 2);
    crawl_verify(driver);

    struct host_graph loaded = {.state = driver->state};
    for (uint32_t partition = 0; partition < 3; partition++)
        host_graph_load(&loaded, &host_graph_table, partition);
    expect_graph(&loaded, plain);
    host_graph_free(&loaded);
    host_graph_free(&live);
    free(plain);
    driver_close(driver);
}

static void put_random_block(struct host_graph *hosts, struct plain *plain, uint32_t source,
                             struct random *random) {
    uint64_t targets[HOSTS], links[HOSTS];
    Kith__EdgeBlock row = KITH__EDGE_BLOCK__INIT;
    row.targets = targets;
    row.links = links;
    for (uint32_t target = 0; target < HOSTS; target++) {
        bool linked = target != source && random_below(random, 5) == 0;
        plain->links[source][target] = linked;
        targets[row.n_targets] = plain->hashes[target];
        links[row.n_targets] = 1;
        row.n_links = row.n_targets += linked;
    }
    char key[EDGE_BLOCK_KEY_BYTES];
    store_be64(key, plain->hashes[source]);
    store_be64(key + 8, FIRST_BLOCK);
    struct buffer wire = {0};
    message_pack(&wire, &row.base);
    host_graph_apply(hosts, &host_graph_table, bytes_at(key, sizeof key), buffer_bytes(&wire));
    buffer_free(&wire);
}

TEST(blocks_may_change_while_the_graph_is_built) {
    struct state state = {.partitions = 1};
    struct plain *plain = plain_open(&state);
    struct host_graph hosts = {.state = &state};
    struct random random = {2};
    for (int round = 0; round < 2; round++) {
        for (uint32_t source = 0; source < HOSTS; source++)
            put_random_block(&hosts, plain, source, &random);
        assert_false(hosts.is_built);
        assert_false(host_graph_build(&hosts));
        for (int i = 0; i < 20; i++)
            put_random_block(&hosts, plain, random_below(&random, HOSTS), &random);
        expect_graph(&hosts, plain);
    }
    host_graph_free(&hosts);
    free(plain);
}

/* Returns how many slices ended within the copying of a part. */
static size_t settle_watch(struct host_view *view, struct watch *watch) {
    size_t unfinished = 0;
    for (int slices = 0; host_view_backlog(view, watch); slices++) {
        assert_true(slices < 1000);
        host_view_work(view, &workers_alone);
        unfinished += view->unfinished_part != NULL;
        for (uint32_t node; host_view_take_news(view, watch, &node);) continue;
    }
    struct solved fresh = solve_root(&view->hosts.graph, watch->seed, 1e-9);
    for (uint32_t node = 0; node < HOSTS; node++)
        assert_near(standing_gen(watch->standing, node), fresh.gens[node], 1e-6 * fresh.gens[node]);
    free(fresh.gens);
    return unfinished;
}

TEST(a_seed_is_solved_on_a_copy_made_in_slices_and_again_when_local_work_gives_up) {
    struct state state = {.partitions = 1};
    struct plain *plain = plain_open(&state);
    struct host_view *view = NEW(struct host_view);
    view->hosts.state = &state;
    struct random random = {3};
    for (uint32_t source = 0; source < HOSTS; source++)
        put_random_block(&view->hosts, plain, source, &random);
    struct watch *watch = host_view_watch(view, 0, 5e-7);
    assert_int_equal(settle_watch(view, watch), 1);
    for (uint32_t source = 0; source < 20; source++)
        put_random_block(&view->hosts, plain, source, &random);
    assert_true(view->hosts.is_built);
    assert_int_equal(settle_watch(view, watch), 1);
    host_view_unwatch(view, watch);
    host_view_type.close(view);
    free(plain);
}

RUN_TESTS(CASE(a_seed_is_solved_on_a_copy_made_in_slices_and_again_when_local_work_gives_up),
          CASE(hubs_outgrow_their_blocks_and_shrink_again),
          CASE(blocks_may_change_while_the_graph_is_built))
