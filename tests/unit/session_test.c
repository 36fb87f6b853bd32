/* Two instances on a simulated cluster, with each step of committing and restoring failed in turn.
 */
#include "base/random.h"
#include "cluster/session.h"
#include "runtime/settings.h"
#include "runtime/snapshot.h"
#include "support/counting_job.h"
#include "support/sim_cluster.h"
#include "support/test.h"
#include "system/log.h"

enum { INSTANCES = 2, PARTITIONS = 2, WORDS = 4, INPUTS = 14, TICK_MS = 40, QUIET_TICKS = 100 };

enum fault {
    CRASH,    /* and start again with the disk intact */
    WIPE,     /* and start again as a new instance, without it */
    FREEZE,   /* past the group's timeout, then carry on where it stood */
    HIBERNATE /* until the changelogs' tombstones have expired */
};

struct instance {
    int id;
    struct tables *tables;
    struct session session;
    bool up, inside_step;
    int64_t down_until_ms;
};

struct world {
    struct topology topology;
    struct options options;
    struct sim_cluster cluster;
    struct instance instances[INSTANCES];
    struct random random;
    int sent, times_sent[WORDS], last_id;
    uint32_t routes[INPUTS]; /* equal for inputs of one word and partition */
    /* The fault strikes at this step; a rate makes any kind strike at random instead. */
    enum fault fault;
    size_t steps, failing_step;
    double fault_rate;
    /* The first instance then gets back partitions of which it has an outdated copy. */
    bool second_leaves_late;
};

static const char *const words[WORDS] = {"oak", "elm", "yew", "ash"};

static void give_new_disk(struct world *world, struct instance *instance) {
    struct error error;
    tables_close(instance->tables);
    instance->id = ++world->last_id;
    instance->tables = tables_open("", STORE_TEMPORARY, &world->options, &error);
    REQUIRE(instance->tables, "%s", error.text);
    Kith__Settings *settings =
        settings_agree(NULL, &world->options, &instance->tables->arena, &error);
    settings->hash_seed = 3;
    tables_put_settings(instance->tables, settings);
}

static void stop(struct instance *instance) {
    if (!instance->up) return;
    sim_client_close(instance->session.client);
    session_close(&instance->session);
    instance->up = false;
}

static void step(struct world *world, struct instance *instance) {
    if (instance->inside_step || world->cluster.now_ms < instance->down_until_ms) return;
    struct session *session = &instance->session;
    bool starting = !instance->up;
    if (starting)
        *session = (struct session){.client = sim_client_open(&world->cluster, instance->id),
                                    .instance = "",
                                    .engine = {.topology = &world->topology,
                                               .tables = instance->tables,
                                               .workers = &workers_alone}};
    instance->up = instance->inside_step = true;
    enum outcome outcome = starting ? session_open(session) : session_step(session);
    /* As the work of a backfill does. */
    if (outcome == OUTCOME_OK && !session->transaction.is_sent && world->sent % 2)
        outcome = transaction_send_staged(session);
    instance->inside_step = false;
    REQUIRE(outcome != OUTCOME_FATAL, "%s", session->client->error.text);
    if (outcome == OUTCOME_OK) return;
    stop(instance);
    instance->down_until_ms = world->cluster.now_ms + TICK_MS * random_below(&world->random, 12);
    if (world->fault == WIPE) give_new_disk(world, instance);
    if (world->fault == HIBERNATE) instance->down_until_ms = INT64_MAX;
}

static void send_word(struct world *world) {
    uint32_t word = random_below(&world->random, WORDS);
    Kith__Gauge gauge = KITH__GAUGE__INIT;
    gauge.name = (char *)words[word];
    gauge.value = world->sent++;
    world->times_sent[word]++;
    struct outgoing record = {&words_topic, random_below(&world->random, PARTITIONS),
                              .value = message_pack_in(&world->cluster.arena, &gauge.base)};
    world->routes[world->sent - 1] = word * PARTITIONS + record.partition;
    sim_append(&world->cluster, &record, 0);
}

static void tick(struct world *world, int ticks) {
    while (ticks--) {
        if (world->sent < INPUTS && random_below(&world->random, 3) == 0) send_word(world);
        if (random_below(&world->random, 20) == 0) sim_compact(&world->cluster);
        sim_pass_time(&world->cluster, TICK_MS);
        for (int i = 0; i < INSTANCES; i++) step(world, &world->instances[i]);
    }
}

static bool strike(void *argument, int id, const char *what) {
    (void)what;
    struct world *world = argument;
    if (random_unit(&world->random) < world->fault_rate)
        world->fault = random_below(&world->random, FREEZE + 1);
    else if (++world->steps != world->failing_step)
        return false;
    if (world->fault != FREEZE) return true;
    sim_client_evict(world->instances[world->instances[0].id != id].session.client);
    tick(world, 10 + (int)random_below(&world->random, 90));
    return false;
}

static void expire_tombstones(struct world *world) {
    sim_pass_time(&world->cluster, TOMBSTONE_LIFE_MS);
    sim_compact(&world->cluster);
    VEC_EACH (log, &world->cluster.logs)
        VEC_EACH (entry, &log->entries) entry->hidden |= !entry->value.data;
}

static double number_in(struct world *world, struct bytes wire) {
    const Kith__Gauge *gauge =
        message_unpack(&world->cluster.arena, &kith__gauge__descriptor, wire);
    return gauge->value;
}

/* The newest committed number under a key, in any partition; 0 for none. */
static double committed(struct world *world, const struct topic *topic, const char *key) {
    double number = 0;
    VEC_EACH (log, &world->cluster.logs)
        VEC_EACH (entry, &log->entries)
            if (log->topic == topic && sim_is_visible(&world->cluster, entry) &&
                bytes_equal(entry->key, bytes_of(key)))
                number = entry->value.data ? number_in(world, entry->value) : 0;
    return number;
}

/* The count in the one state directory that claims to be current; -1 if there is not just one. */
static double stored_count(struct world *world, const char *word) {
    double count = 0;
    int holders = 0;
    for (int i = 0; i < INSTANCES; i++) {
        if (world->second_leaves_late && i == 1) continue;
        struct tables *tables = world->instances[i].tables;
        uint32_t partition =
            state_partition(&tables->state, state_hash(&tables->state, bytes_of(word)));
        struct error error;
        if (!snapshot_holds(&(struct snapshot){.tables = tables}, &counts_table, partition, &error))
            continue;
        const Kith__Gauge *row = state_get(&tables->state, &counts_table, partition, bytes_of(word),
                                           &kith__gauge__descriptor, &world->cluster.arena);
        count = row ? row->value : 0;
        holders++;
    }
    return holders == 1 ? count : -1;
}

/* NULL if nothing was lost, repeated or overtaken. */
static const char *first_wrong(struct world *world) {
    int echoes[INPUTS] = {0}, newest[WORDS * PARTITIONS] = {0};
    VEC_EACH (entry, &sim_log_of(&world->cluster, &echoes_topic, 0)->entries) {
        if (!sim_is_visible(&world->cluster, entry)) continue;
        int input = (int)number_in(world, entry->value);
        if (input < newest[world->routes[input]]) return "the order of routed records";
        newest[world->routes[input]] = input;
        echoes[input]++;
    }
    for (int i = 0; i < INPUTS; i++)
        if (echoes[i] != 1) return "an input's echoes";
    for (int word = 0; word < WORDS; word++) {
        int expected = world->times_sent[word] % COUNT_WRAPS_AT;
        if (committed(world, &counts_table, words[word]) != expected) return "a changelog's count";
        if (stored_count(world, words[word]) != expected) return "a stored count";
    }
    bool totals = committed(world, &totals_topic, "0") == INPUTS &&
                  committed(world, &totals_topic, "1") == INPUTS;
    return totals ? NULL : "a total";
}

struct verdict {
    const char *wrong;
    size_t steps;
};

static struct verdict run(struct world world) {
    struct error error;
    world.topology = topology_of(counting_job);
    topology_add_options(&world.topology, &world.options);
    options_add(&world.options, session_options);
    assert_true(options_set(&world.options, "partitions", "2", &error));
    assert_true(options_set(&world.options, "memory", "256M", &error));
    sim_cluster_open(&world.cluster, &world.topology, PARTITIONS);
    world.cluster.fails = strike;
    world.cluster.argument = &world;
    for (int i = 0; i < INSTANCES; i++) give_new_disk(&world, &world.instances[i]);

    /* The second instance joins late, so that a run without faults moves state too. */
    world.instances[1].down_until_ms = world.cluster.now_ms + 20 * TICK_MS;
    while (world.sent < INPUTS) tick(&world, 1);
    tick(&world, QUIET_TICKS);
    size_t steps = world.steps;
    world.fault_rate = 0;
    world.failing_step = 0;
    tick(&world, QUIET_TICKS);
    if (world.fault == HIBERNATE || world.second_leaves_late) expire_tombstones(&world);
    if (world.second_leaves_late) {
        stop(&world.instances[1]);
        world.instances[1].down_until_ms = INT64_MAX;
        tick(&world, QUIET_TICKS);
    }
    world.fault = CRASH;
    for (int i = 0; i < INSTANCES && !world.second_leaves_late; i++)
        world.instances[i].down_until_ms = 0;
    tick(&world, QUIET_TICKS);

    struct verdict verdict = {first_wrong(&world), steps};
    for (int i = 0; i < INSTANCES; i++) {
        stop(&world.instances[i]);
        tables_close(world.instances[i].tables);
    }
    sim_cluster_close(&world.cluster);
    options_free(&world.options);
    topology_free(&world.topology);
    return verdict;
}

/* Returns at how many steps the fault led to a wrong result. */
static size_t fail_each_step(struct world world) {
    log_set_lowest_level(LOG_WARNING);
    struct verdict clean = run(world);
    assert_null(clean.wrong);
    assert_true(clean.steps > 100);
    size_t wrong = 0;
    for (world.failing_step = 1; world.failing_step <= clean.steps; world.failing_step++) {
        const char *what = run(world).wrong;
        wrong += what != NULL;
        if (what && world.cluster.offsets_outside_transactions) break;
        if (what) print_error("a fault at step %zu spoils %s\n", world.failing_step, what);
    }
    return wrong;
}

TEST(a_crash_at_any_step_loses_and_repeats_nothing) {
    assert_int_equal(fail_each_step((struct world){.random = {1}, .fault = CRASH}), 0);
}

TEST(a_lost_disk_is_rebuilt_from_compacted_changelogs) {
    assert_int_equal(fail_each_step((struct world){.random = {2}, .fault = WIPE}), 0);
}

TEST(a_replaced_owner_is_fenced) {
    assert_int_equal(fail_each_step((struct world){.random = {3}, .fault = FREEZE}), 0);
}

TEST(a_copy_older_than_the_tombstones_is_rebuilt) {
    assert_int_equal(fail_each_step((struct world){.random = {4}, .fault = HIBERNATE}), 0);
}

TEST(an_outdated_copy_is_rebuilt_whole_within_the_session_that_wrote_it) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const char *wrong = run((struct world){.random = {seed}, .second_leaves_late = true}).wrong;
        REQUIRE(!wrong, "seed %d spoils %s", (int)seed, wrong);
    }
}

TEST(many_faults_at_once_lose_and_repeat_nothing) {
    for (uint64_t seed = 1; seed <= 60; seed++) {
        const char *wrong = run((struct world){.random = {seed}, .fault_rate = 0.02}).wrong;
        REQUIRE(!wrong, "seed %d spoils %s", (int)seed, wrong);
    }
}

TEST(the_checks_notice_a_commit_that_is_not_atomic) {
    struct world broken = {
        .random = {1}, .fault = CRASH, .cluster.offsets_outside_transactions = true};
    assert_int_not_equal(fail_each_step(broken), 0);
}

RUN_TESTS(CASE(a_crash_at_any_step_loses_and_repeats_nothing),
          CASE(a_lost_disk_is_rebuilt_from_compacted_changelogs), CASE(a_replaced_owner_is_fenced),
          CASE(a_copy_older_than_the_tombstones_is_rebuilt),
          CASE(an_outdated_copy_is_rebuilt_whole_within_the_session_that_wrote_it),
          CASE(many_faults_at_once_lose_and_repeat_nothing),
          CASE(the_checks_notice_a_commit_that_is_not_atomic))
