/* How stale the recommender gets under steady load, and how long one round can take when a user
 * has 20,000 ratings and an item 100,000 raters. It runs on one thread, and time is that thread's
 * processor time, so that other processes do not disturb it. */
#include <stdio.h>

#include "base/random.h"
#include "support/ratings.h"
#include "system/clock.h"

enum { RATINGS_PER_S = 500, ROUNDS_PER_COMMIT = 4 };

struct load {
    struct driver *driver;
    struct random random;
    uint32_t users, items;
    const char *heavy_user, *heavy_item;
    double started_s, longest_round_s;
    int64_t sent, rounds;
};

static void send_one(struct load *load) {
    char user[16], item[16];
    snprintf(user, sizeof user, "u%u", 1 + random_below(&load->random, load->users));
    snprintf(item, sizeof item, "i%u", 2 + random_below(&load->random, load->items - 1));
    uint32_t kind = load->heavy_user ? random_below(&load->random, 10) : 2;
    ratings_rate(load->driver, DRIVER_NOW_MS + load->sent++, kind == 0 ? load->heavy_user : user,
                 kind == 1 ? load->heavy_item : item, 1 + random_below(&load->random, 5));
}

static void run_round(struct load *load) {
    double began_s = clock_cpu_s();
    while ((double)load->sent < (began_s - load->started_s) * RATINGS_PER_S) send_one(load);
    embedded_drain(load->driver->bus);
    engine_work(&load->driver->bus->engine);
    if (++load->rounds % ROUNDS_PER_COMMIT == 0) driver_commit(load->driver);
    load->longest_round_s = fmax(load->longest_round_s, clock_cpu_s() - began_s);
}

static bool lists_item(const Kith__Recommendations *list, const char *item) {
    for (size_t k = 0; k < list->n_items; k++)
        if (!strcmp(list->items[k]->item, item)) return true;
    return false;
}

static double time_a_rater(struct load *load, const char *user) {
    const char *item = ratings_list(load->driver, user)->items[0]->item;
    double began_s = clock_cpu_s();
    ratings_rate(load->driver, DRIVER_NOW_MS, user, item, 5);
    while (lists_item(ratings_list(load->driver, user), item)) run_round(load);
    return clock_cpu_s() - began_s;
}

/* A change that just misses a sweep waits for its end and for the next, and then for the lists. */
static double time_two_sweeps(struct load *load) {
    const struct refresh *refresh = &ratings_view(load->driver)->refresh;
    for (uint64_t era = refresh->era; refresh->era == era;) run_round(load);
    double began_s = clock_cpu_s();
    for (uint64_t era = refresh->era; refresh->era < era + 2;) run_round(load);
    return clock_cpu_s() - began_s;
}

/* Follows the outputs from `*seen` on, and returns how many users' lists hold the item. */
static size_t count_holders(struct driver *driver, const char *item, size_t *seen,
                            struct map *holders) {
    struct arena arena = {0};
    for (; *seen < driver->outputs.count; ++*seen, arena_reset(&arena)) {
        const struct outgoing *record = &driver->outputs.items[*seen];
        if (record->topic != &recommendations_topic) continue;
        if (lists_item(message_unpack(&arena, record->topic->message, record->value), item))
            map_put(holders, hash_bytes(record->key, 0));
        else
            map_remove(holders, hash_bytes(record->key, 0));
    }
    arena_free(&arena);
    return holders->count;
}

static double time_all_lists(struct load *load) {
    struct map holders = {0};
    size_t seen = 0;
    double began_s = clock_cpu_s();
    ratings_tell(load->driver, DRIVER_NOW_MS, "", "i1", "delete");
    while (count_holders(load->driver, "i1", &seen, &holders)) run_round(load);
    map_free(&holders);
    return clock_cpu_s() - began_s;
}

static void measure_staleness(uint32_t ratings) {
    struct load load = {ratings_open(""), .users = ratings / 100,
                        .items = (uint32_t)(6 * sqrt(ratings))};
    ratings_backfill(load.driver, (int)ratings, (int)load.users, (int)load.items);
    driver_settle(load.driver);
    load.started_s = clock_cpu_s();
    double sweeps_s = time_two_sweeps(&load), rater_s = 0;
    for (int k = 1; k <= 20; k++) {
        char user[16];
        snprintf(user, sizeof user, "u%d", k);
        rater_s = fmax(rater_s, time_a_rater(&load, user));
    }
    double round_s = load.longest_round_s, lists_s = time_all_lists(&load);
    printf("%8u ratings, %d more a second: rater's list %.0f ms at worst; two sweeps %.2f s; all "
           "lists %.2f s; longest round %.0f ms\n",
           ratings, RATINGS_PER_S, rater_s * 1e3, sweeps_s, lists_s, round_s * 1e3);
    driver_close(load.driver);
}

static void measure_stalls(void) {
    struct load load = {ratings_open(""), .users = 100000, .items = 30000, "bot", "hit"};
    ratings_backfill(load.driver, 500000, (int)load.users, (int)load.items);
    load.driver->bus->engine.catching_up = true;
    for (uint32_t k = 1; k <= load.users; k++) {
        char id[16];
        snprintf(id, sizeof id, "u%u", k);
        ratings_rate(load.driver, 1, id, load.heavy_item, 1 + k % 5);
        id[0] = 'i';
        if (k <= 20000) ratings_rate(load.driver, 1, load.heavy_user, id, 1 + k % 5);
    }
    driver_commit(load.driver);
    load.driver->bus->engine.catching_up = false;
    load.started_s = clock_cpu_s();
    const struct refresh *refresh = &ratings_view(load.driver)->refresh;
    for (int after_sweep = 0; after_sweep<50; after_sweep += refresh->era> 0) run_round(&load);
    printf(
        "with a bot and a blockbuster, each in a tenth of the new ratings: longest round %.0f ms\n",
        load.longest_round_s * 1e3);
    driver_close(load.driver);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    measure_staleness(100000);
    measure_staleness(1000000);
    measure_stalls();
    return 0;
}
