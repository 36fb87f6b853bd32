#include "cluster/status.h"

#include "base/hash.h"

static void add_tables(Kith__Status *status, struct session *session, const struct topic *input) {
    const struct topology *topology = session->engine.topology;
    struct arena *arena = &session->transaction.arena;
    status->tables = ARENA_ARRAY(arena, Kith__TableProgress *, topology->topics.count);
    VEC_EACH (table, &topology->topics) {
        if (!topology_reads(topology, input, *table)) continue;
        Kith__TableProgress *progress = ARENA_ARRAY(arena, Kith__TableProgress, 1);
        kith__table_progress__init(progress);
        progress->topic = (char *)(*table)->name;
        VEC_EACH (log, &session->changelogs.all)
            if (log->table == *table) progress->offset_sum += log->next_offset;
        status->tables[status->n_tables++] = progress;
    }
}

static void add_gauges(Kith__Status *status, struct arena *arena, const struct task *task) {
    status->gauges = ARENA_ARRAY(arena, Kith__Gauge *, task->gauges.count);
    VEC_EACH (gauge, &task->gauges) {
        Kith__Gauge *shown = ARENA_ARRAY(arena, Kith__Gauge, 1);
        kith__gauge__init(shown);
        shown->name = (char *)gauge->name;
        shown->value = gauge->value;
        status->gauges[status->n_gauges++] = shown;
    }
}

bool status_if_changed(struct session *session, struct claim *claim, struct outgoing *record) {
    struct arena *arena = &session->transaction.arena;
    const struct topic *input = claim->next.topic;
    Kith__Status status = KITH__STATUS__INIT;
    status.topic = (char *)input->name;
    status.topic_id = (char *)session->client->calls->topic_id(session->client, input);
    status.partition = (int32_t)claim->next.partition;
    status.next_offset = claim->next.offset;
    status.instance = (char *)session->instance;
    if (session->address) status.address = (char *)session->address;
    if (claim->running) {
        status.backlog = engine_task_backlog(claim->running);
        status.writing = status_is_writing(claim->running);
        add_tables(&status, session, input);
        add_gauges(&status, arena, &claim->running->task);
    } else {
        /* Never 0: the task has yet to start, and may then find work to do. */
        uint64_t remaining = changelogs_remaining(&session->changelogs, claim->next);
        status.restoring = remaining ? remaining : 1;
    }

    uint64_t hash = hash_bytes(message_pack_in(arena, &status.base), 0);
    if (hash == claim->published_status) return false;
    claim->published_status = hash;
    status.time_ms = session->engine.now_ms;

    struct buffer key = {0};
    buffer_printf(&key, "%s/%u", input->name, claim->next.partition);
    *record = (struct outgoing){.topic = &status_topic,
                                .key = arena_copy(arena, buffer_bytes(&key)),
                                .value = message_pack_in(arena, &status.base)};
    buffer_free(&key);
    return true;
}
