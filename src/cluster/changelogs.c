#include "cluster/changelogs.h"

#include "runtime/snapshot.h"
#include "system/log.h"

struct changelog *changelogs_find(const struct changelogs *logs, const struct topic *table,
                                  uint32_t partition) {
    struct changelog *first = logs->all.items, *end = first + logs->all.count;
    /* Each table takes as many slots as the state has partitions, even one that uses just one. */
    while (first < end && first->table != table) first += logs->engine->tables->state.partitions;
    INVARIANT(first + partition < end);
    return first + partition;
}

static bool exists(const struct changelogs *logs, const struct changelog *log) {
    return log->partition < topology_partitions(logs->engine->topology, log->table,
                                                logs->engine->tables->state.partitions);
}

static bool written_by(const struct changelogs *logs, const struct changelog *log,
                       struct place assigned) {
    return log->partition == assigned.partition &&
           topology_owner(logs->engine->topology, log->table) == assigned.topic;
}

static bool needed_by(const struct changelogs *logs, const struct changelog *log,
                      struct place assigned) {
    return written_by(logs, log, assigned) ||
           (exists(logs, log) &&
            topology_reads(logs->engine->topology, assigned.topic, log->table));
}

static struct place place_of(const struct changelog *log) {
    return (struct place){log->table, log->partition, log->next_offset};
}

static struct note_name note_of(const char *about, const struct changelog *log) {
    return tables_note_name(about, log->table, log->partition);
}

static void mark_stale(struct changelogs *logs, struct changelog *log, bool stale) {
    log->stale = stale;
    snapshot_mark_stale(logs->engine->tables, log->table, log->partition, stale);
}

/* A copy that may have missed deletions whose tombstones have since expired starts from nothing.
 * Its own last commit left one marker beyond its offset. */
static void drop_if_outdated(struct changelogs *logs, struct changelog *log) {
    struct tables *tables = logs->engine->tables;
    if (log->next_offset == 0 || log->target_offset <= log->next_offset + 1) return;
    int64_t current_ms = (int64_t)tables_number(tables, note_of("current-ms", log).text);
    if (logs->client->calls->now_ms(logs->client) - current_ms < TOMBSTONE_LIFE_MS / 2) return;
    log_info("partition %u of %s is too old to catch up, and is rebuilt from its changelog",
             log->partition, log->table->name);
    tables_clear(tables, log->table, log->partition);
    log->next_offset = 0;
}

static enum outcome start_following(struct changelogs *logs, struct changelog *log) {
    struct client *client = logs->client;
    if (log->next_offset > log->target_offset) {
        error_set(&client->error,
                  "the state directory is ahead of partition %u of the changelog %s, so Kafka has "
                  "lost records; to go on with what Kafka has, start with an empty directory",
                  log->partition, log->table->name);
        return OUTCOME_FATAL;
    }
    if (log->followed) return OUTCOME_OK;
    drop_if_outdated(logs, log);
    /* The tombstones that a rebuild needs are no older than the rebuild. */
    if (log->next_offset == 0)
        tables_put_number(logs->engine->tables, note_of("current-ms", log).text,
                          (uint64_t)client->calls->now_ms(client));
    if (log->table->kind == TOPIC_STATE && log->next_offset == log->target_offset)
        return OUTCOME_OK;
    log->followed = true;
    return client->calls->follow(client, place_of(log));
}

/* Takes each changelog's present end as its target, and follows it there. */
static enum outcome catch_up(struct changelogs *logs, struct place *places, size_t count) {
    if (count) TRY(logs->client->calls->find_ends(logs->client, places, count));
    for (size_t i = 0; i < count; i++) {
        struct changelog *log = changelogs_find(logs, places[i].topic, places[i].partition);
        log->target_offset = places[i].offset;
        TRY(start_following(logs, log));
    }
    return changelogs_store(logs);
}

enum outcome changelogs_open(struct changelogs *logs) {
    struct tables *tables = logs->engine->tables;
    VEC(struct place) shared = {0};
    VEC_EACH (topic, &logs->engine->topology->topics) {
        for (uint32_t p = 0; topic_is_table(*topic) && p < tables->state.partitions; p++) {
            struct changelog log = {.table = *topic, .partition = p};
            log.stored_offset = (int64_t)tables_number(tables, note_of("offset", &log).text);
            log.next_offset = log.stored_offset;
            if (exists(logs, &log)) mark_stale(logs, &log, true);
            if (exists(logs, &log) && log.table->kind == TOPIC_SHARED)
                VEC_PUSH(&shared, place_of(&log));
            VEC_PUSH(&logs->all, log);
        }
    }
    enum outcome outcome = catch_up(logs, shared.items, shared.count);
    VEC_FREE(&shared);
    return outcome;
}

void changelogs_close(struct changelogs *logs) {
    VEC_FREE(&logs->all);
}

enum outcome changelogs_restore(struct changelogs *logs, const struct place *assigned,
                                size_t count) {
    VEC(struct place) places = {0};
    VEC_EACH (log, &logs->all) {
        size_t i = 0;
        while (i < count && !written_by(logs, log, assigned[i])) i++;
        if (i < count) VEC_PUSH(&places, place_of(log));
    }
    enum outcome outcome = catch_up(logs, places.items, places.count);
    VEC_FREE(&places);
    return outcome;
}

uint64_t changelogs_remaining(const struct changelogs *logs, struct place assigned) {
    uint64_t remaining = 0;
    VEC_EACH (log, &logs->all)
        if (log->next_offset < log->target_offset && needed_by(logs, log, assigned))
            remaining += (uint64_t)(log->target_offset - log->next_offset);
    return remaining;
}

static void hand_over(struct changelogs *logs, struct place assigned, bool to_us) {
    VEC_EACH (log, &logs->all) {
        if (log->table->kind != TOPIC_STATE || !written_by(logs, log, assigned)) continue;
        if (log->followed) logs->client->calls->unfollow(logs->client, place_of(log));
        log->followed = false;
        mark_stale(logs, log, !to_us);
    }
}

void changelogs_take(struct changelogs *logs, struct place assigned) {
    hand_over(logs, assigned, true);
}

void changelogs_give_up(struct changelogs *logs, struct place assigned) {
    hand_over(logs, assigned, false);
}

bool changelogs_accept(struct changelogs *logs, const struct delivery *delivery) {
    struct place at = delivery->place;
    struct changelog *log = changelogs_find(logs, at.topic, at.partition);
    int64_t next_offset = delivery_next_offset(delivery);
    /* Our own rows of a shared table come back too, after they were stored. */
    if (!log->followed || next_offset <= log->next_offset) return false;
    if (delivery->kind == DELIVERED_RECORD)
        engine_follow_row(logs->engine, at.topic, at.partition, delivery->key, delivery->value);
    log->next_offset = next_offset;
    return true;
}

void changelogs_committed(struct changelogs *logs) {
    VEC_EACH (log, &logs->all) {
        if (log->sent_offset > log->next_offset) log->next_offset = log->sent_offset;
        log->sent_offset = 0;
    }
}

enum outcome changelogs_store(struct changelogs *logs) {
    struct tables *tables = logs->engine->tables;
    uint64_t now_ms = (uint64_t)logs->client->calls->now_ms(logs->client);
    VEC_EACH (log, &logs->all) {
        bool current = log->next_offset >= log->target_offset;
        if (log->stale && current && log->table->kind == TOPIC_SHARED) mark_stale(logs, log, false);
        if (log->next_offset == log->stored_offset) continue;
        tables_put_number(tables, note_of("offset", log).text, (uint64_t)log->next_offset);
        if (current) tables_put_number(tables, note_of("current-ms", log).text, now_ms);
        log->stored_offset = log->next_offset;
    }
    return tables_write(tables, &logs->client->error) ? OUTCOME_OK : OUTCOME_FATAL;
}
