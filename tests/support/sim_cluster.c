#include "support/sim_cluster.h"

#include "base/hash.h"

enum { TRANSACTION_TIMEOUT_MS = 3000, RECORDS_PER_FETCH = 3, FIRST_FETCH_MS_MAX = 200 };

struct cursor {
    struct sim_log *log;
    int64_t offset, reported_end, first_fetch_ms;
};

struct sim_client {
    struct client client;
    struct sim_cluster *cluster;
    int instance;
    bool evicted;
    size_t transaction, polls;
    VEC(struct cursor) cursors;
    VEC(struct place) changed;
};

void sim_cluster_open(struct sim_cluster *cluster, const struct topology *topology,
                      uint32_t partitions) {
    cluster->now_ms = INT64_C(1800000000000);
    VEC_PUSH(&cluster->transactions, (struct sim_transaction){.fate = SIM_COMMITTED});
    VEC_EACH (topic, &topology->topics)
        for (uint32_t p = 0; p < topology_partitions(topology, *topic, partitions); p++)
            VEC_PUSH(&cluster->logs, (struct sim_log){.topic = *topic, .partition = p});
}

void sim_cluster_close(struct sim_cluster *cluster) {
    VEC_EACH (log, &cluster->logs) VEC_FREE(&log->entries);
    VEC_FREE(&cluster->logs);
    VEC_FREE(&cluster->transactions);
    VEC_FREE(&cluster->members);
    arena_free(&cluster->arena);
}

struct sim_log *sim_log_of(struct sim_cluster *cluster, const struct topic *topic,
                           uint32_t partition) {
    struct sim_log *log = cluster->logs.items;
    while (log->topic != topic || log->partition != partition) log++;
    return log;
}

static struct sim_log *log_for(struct sim_cluster *cluster, const struct outgoing *record) {
    return sim_log_of(cluster, record->topic,
                      topic_is_output(record->topic) ? 0 : record->partition);
}

void sim_append(struct sim_cluster *cluster, const struct outgoing *record, size_t transaction) {
    struct sim_log *log = log_for(cluster, record);
    struct sim_entry entry = {arena_copy(&cluster->arena, record->key), .transaction = transaction};
    if (record->value.data) entry.value = arena_copy(&cluster->arena, record->value);
    VEC_PUSH(&log->entries, entry);
}

static enum sim_fate fate_of(const struct sim_cluster *cluster, size_t transaction) {
    return cluster->transactions.items[transaction].fate;
}

bool sim_is_visible(const struct sim_cluster *cluster, const struct sim_entry *entry) {
    return !entry->hidden && fate_of(cluster, entry->transaction) == SIM_COMMITTED;
}

static void end_transaction(struct sim_cluster *cluster, size_t transaction, enum sim_fate fate) {
    cluster->transactions.items[transaction].fate = fate;
    VEC_EACH (log, &cluster->logs) {
        bool touched = false;
        VEC_EACH (entry, &log->entries) touched |= entry->transaction == transaction;
        if (touched) VEC_PUSH(&log->entries, (struct sim_entry){.hidden = true});
        if (log->pending_transaction != transaction) continue;
        if (fate == SIM_COMMITTED || cluster->offsets_outside_transactions)
            log->committed_offset = log->pending_offset;
        log->pending_transaction = 0;
    }
}

void sim_pass_time(struct sim_cluster *cluster, int64_t duration_ms) {
    cluster->now_ms += duration_ms;
    for (size_t i = 1; i < cluster->transactions.count; i++)
        if (fate_of(cluster, i) == SIM_OPEN &&
            cluster->now_ms > cluster->transactions.items[i].began_ms + TRANSACTION_TIMEOUT_MS)
            end_transaction(cluster, i, SIM_ABORTED);
}

void sim_compact(struct sim_cluster *cluster) {
    VEC_EACH (log, &cluster->logs) {
        for (size_t newer = 0; topic_is_table(log->topic) && newer < log->entries.count; newer++) {
            const struct sim_entry *entry = &log->entries.items[newer];
            if (fate_of(cluster, entry->transaction) == SIM_OPEN) break;
            for (size_t older = 0; older < newer && sim_is_visible(cluster, entry); older++)
                log->entries.items[older].hidden |=
                    bytes_equal(log->entries.items[older].key, entry->key);
        }
    }
}

static struct sim_client *sim_of(struct client *client) {
    return (struct sim_client *)client;
}

static enum outcome restart(struct client *client, const char *why) {
    error_set(&client->error, "%s", why);
    return OUTCOME_RESTART;
}

static enum outcome attempt(struct client *client, const char *step) {
    struct sim_cluster *cluster = sim_of(client)->cluster;
    bool fails = cluster->fails(cluster->argument, sim_of(client)->instance, step);
    return fails ? restart(client, step) : OUTCOME_OK;
}

static int64_t now_ms(struct client *client) {
    return sim_of(client)->cluster->now_ms;
}

static void stop_reading(struct client *client, struct place place) {
    struct sim_client *sim = sim_of(client);
    size_t kept = 0;
    VEC_EACH (cursor, &sim->cursors)
        if (cursor->log != sim_log_of(sim->cluster, place.topic, place.partition))
            sim->cursors.items[kept++] = *cursor;
    sim->cursors.count = kept;
}

static enum outcome start_reading(struct client *client, struct place from) {
    struct sim_client *sim = sim_of(client);
    TRY(attempt(client, "start reading"));
    int64_t delay_ms = (int64_t)(hash_number(++sim->polls) % FIRST_FETCH_MS_MAX);
    VEC_PUSH(&sim->cursors, (struct cursor){sim_log_of(sim->cluster, from.topic, from.partition),
                                            from.offset, -1, sim->cluster->now_ms + delay_ms});
    return OUTCOME_OK;
}

static enum outcome take(struct client *client) {
    struct sim_client *sim = sim_of(client);
    INVARIANT(fate_of(sim->cluster, sim->transaction) != SIM_OPEN);
    VEC_EACH (place, &sim->changed)
        place->offset = sim_log_of(sim->cluster, place->topic, place->partition)->committed_offset;
    return attempt(client, "take");
}

static enum outcome resume(struct client *client, const struct place *assigned, size_t count) {
    for (size_t i = 0; i < count; i++) TRY(start_reading(client, assigned[i]));
    return OUTCOME_OK;
}

/* A partition is given out once it is free and its offset is stable, and taken back on request. */
static bool rebalance(struct sim_client *sim, struct delivery *delivery, bool revoking) {
    struct sim_cluster *cluster = sim->cluster;
    sim->changed.count = 0;
    for (size_t i = 0; i < cluster->logs.count; i++) {
        struct sim_log *log = &cluster->logs.items[i];
        if (log->topic->kind != TOPIC_INPUT && log->topic->kind != TOPIC_ROUTED) continue;
        bool ours = cluster->members.items[i % cluster->members.count] == sim;
        if (revoking ? ours || log->holder != sim
                     : !ours || log->holder || log->pending_transaction)
            continue;
        log->holder = sim;
        VEC_PUSH(&sim->changed, (struct place){log->topic, log->partition, 0});
    }
    if (sim->changed.count == 0) return false;
    delivery->kind = revoking ? DELIVERED_REVOKED : DELIVERED_ASSIGNED;
    delivery->partitions = sim->changed.items;
    delivery->partition_count = sim->changed.count;
    return true;
}

static bool fetch(struct sim_cluster *cluster, struct cursor *cursor, struct delivery *delivery) {
    struct sim_log *log = cursor->log;
    if (cluster->now_ms < cursor->first_fetch_ms) return false;
    for (; cursor->offset < (int64_t)log->entries.count; cursor->offset++) {
        const struct sim_entry *entry = &log->entries.items[cursor->offset];
        if (fate_of(cluster, entry->transaction) == SIM_OPEN) break;
        if (!sim_is_visible(cluster, entry)) continue;
        *delivery = (struct delivery){DELIVERED_RECORD,
                                      {log->topic, log->partition, cursor->offset++},
                                      entry->key,
                                      entry->value,
                                      .time_ms = cluster->now_ms};
        return true;
    }
    if (cursor->reported_end == cursor->offset) return false;
    cursor->reported_end = cursor->offset;
    *delivery = (struct delivery){DELIVERED_POSITION,
                                  .place = {log->topic, log->partition, cursor->offset}};
    return true;
}

static enum outcome poll(struct client *client, struct delivery *delivery) {
    struct sim_client *sim = sim_of(client);
    if (sim->evicted) return restart(client, "dropped from the group");
    if (rebalance(sim, delivery, true) || rebalance(sim, delivery, false)) return OUTCOME_OK;
    /* Short fetches, from the partitions in no set order, so that restores take several steps. */
    uint64_t luck = hash_number(++sim->polls);
    if (luck % (RECORDS_PER_FETCH + 1) == 0) return OUTCOME_OK;
    for (size_t i = 0; i < sim->cursors.count; i++) {
        struct cursor *cursor = &sim->cursors.items[((luck >> 8) + i) % sim->cursors.count];
        if (!fetch(sim->cluster, cursor, delivery)) continue;
        return topic_is_table(cursor->log->topic) ? attempt(client, "read a changelog")
                                                  : OUTCOME_OK;
    }
    return OUTCOME_OK;
}

static void wait_not_at_all(struct client *client, int64_t duration_ms) {
    (void)client, (void)duration_ms;
}

static enum outcome release(struct client *client) {
    struct sim_client *sim = sim_of(client);
    TRY(attempt(client, "release"));
    VEC_EACH (revoked, &sim->changed) {
        stop_reading(client, *revoked);
        struct sim_log *log = sim_log_of(sim->cluster, revoked->topic, revoked->partition);
        if (log->holder == sim) log->holder = NULL;
    }
    return OUTCOME_OK;
}

static int64_t end_of(struct client *client, struct place place) {
    return (int64_t)sim_log_of(sim_of(client)->cluster, place.topic, place.partition)
        ->entries.count;
}

static int64_t lag(struct client *client, struct place place) {
    return end_of(client, place) - place.offset;
}

static const char *topic_id(struct client *client, const struct topic *topic) {
    (void)client;
    return topic->name;
}

static enum outcome find_ends(struct client *client, struct place *places, size_t count) {
    TRY(attempt(client, "find the ends"));
    for (size_t i = 0; i < count; i++) places[i].offset = end_of(client, places[i]);
    return OUTCOME_OK;
}

static enum outcome begin(struct client *client) {
    struct sim_client *sim = sim_of(client);
    TRY(attempt(client, "begin"));
    sim->transaction = sim->cluster->transactions.count;
    VEC_PUSH(&sim->cluster->transactions,
             (struct sim_transaction){SIM_OPEN, sim->instance, sim->cluster->now_ms});
    return OUTCOME_OK;
}

static enum outcome attempt_within(struct client *client, const char *step) {
    TRY(attempt(client, step));
    bool open = fate_of(sim_of(client)->cluster, sim_of(client)->transaction) == SIM_OPEN;
    return open ? OUTCOME_OK : restart(client, "the transaction has timed out");
}

static enum outcome produce(struct client *client, const struct outgoing *record,
                            int64_t *next_offset) {
    struct sim_client *sim = sim_of(client);
    TRY(attempt_within(client, "produce"));
    sim_append(sim->cluster, record, sim->transaction);
    if (next_offset) *next_offset = (int64_t)log_for(sim->cluster, record)->entries.count;
    return OUTCOME_OK;
}

static enum outcome commit(struct client *client, const struct place *offsets, size_t count) {
    struct sim_client *sim = sim_of(client);
    TRY(attempt_within(client, "send the offsets"));
    if (count && sim->evicted) return restart(client, "fenced by the group");
    /* As when a rebalance has ended meanwhile. */
    if (sim->transaction % 7 == 0) {
        end_transaction(sim->cluster, sim->transaction, SIM_ABORTED);
        return OUTCOME_AGAIN;
    }
    for (size_t i = 0; i < count; i++) {
        struct sim_log *log = sim_log_of(sim->cluster, offsets[i].topic, offsets[i].partition);
        log->pending_offset = offsets[i].offset;
        log->pending_transaction = sim->transaction;
    }
    TRY(attempt_within(client, "commit"));
    end_transaction(sim->cluster, sim->transaction, SIM_COMMITTED);
    return attempt(client, "hear that it committed");
}

static const struct client_calls calls = {
    .now_ms = now_ms,
    .poll = poll,
    .wait = wait_not_at_all,
    .take = take,
    .resume = resume,
    .release = release,
    .lag = lag,
    .topic_id = topic_id,
    .find_ends = find_ends,
    .follow = start_reading,
    .unfollow = stop_reading,
    .begin = begin,
    .produce = produce,
    .commit = commit,
};

struct client *sim_client_open(struct sim_cluster *cluster, int instance) {
    for (size_t i = 1; i < cluster->transactions.count; i++)
        if (fate_of(cluster, i) == SIM_OPEN && cluster->transactions.items[i].instance == instance)
            end_transaction(cluster, i, SIM_ABORTED);
    struct sim_client *sim = NEW(struct sim_client);
    *sim = (struct sim_client){.client.calls = &calls, .cluster = cluster, .instance = instance};
    VEC_PUSH(&cluster->members, sim);
    return &sim->client;
}

void sim_client_evict(struct client *client) {
    struct sim_client *sim = sim_of(client);
    struct sim_cluster *cluster = sim->cluster;
    size_t kept = 0;
    VEC_EACH (member, &cluster->members)
        if (*member != sim) cluster->members.items[kept++] = *member;
    cluster->members.count = kept;
    VEC_EACH (log, &cluster->logs)
        if (log->holder == sim) log->holder = NULL;
    sim->evicted = true;
}

void sim_client_close(struct client *client) {
    sim_client_evict(client);
    VEC_FREE(&sim_of(client)->cursors);
    VEC_FREE(&sim_of(client)->changed);
    free(client);
}
