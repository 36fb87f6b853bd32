#include "cluster/claims.h"

#include <inttypes.h>

#include "cluster/session.h"
#include "system/log.h"

enum { REPORT_MS = 2000 };

/* Records come in long runs from one partition, so the search starts where the last one ended. */
struct claim *claims_find(struct session *session, struct place place) {
    for (size_t left = session->claims.count; left > 0; left--, session->last_found++) {
        if (session->last_found >= session->claims.count) session->last_found = 0;
        struct claim *claim = &session->claims.items[session->last_found];
        if (claim->next.topic == place.topic && claim->next.partition == place.partition)
            return claim;
    }
    return NULL;
}

/* What the last owners of new partitions have routed to any of ours lies below these ends. */
static enum outcome find_routed_ends(struct session *session) {
    VEC(struct place) ends = {0};
    VEC_EACH (claim, &session->claims)
        if (claim->next.topic->kind == TOPIC_ROUTED) VEC_PUSH(&ends, claim->next);
    enum outcome outcome =
        ends.count ? session->client->calls->find_ends(session->client, ends.items, ends.count)
                   : OUTCOME_OK;
    VEC_EACH (end, &ends) claims_find(session, *end)->sent_until = end->offset;
    VEC_FREE(&ends);
    return outcome;
}

/* A record for a task of this instance skips Kafka, unless it could overtake an earlier one. */
struct running_task *claims_addressee(void *session, const struct outgoing *sent) {
    struct claim *claim = claims_find(session, (struct place){sent->topic, sent->partition, 0});
    return claim && claim->next.offset >= claim->sent_until ? claim->running : NULL;
}

enum outcome claims_add(struct session *session, const struct place *partitions, size_t count) {
    TRY(session->client->calls->take(session->client));
    session->has_joined = true;
    if (count == 0) return OUTCOME_OK;
    session->engine.health.restored = false;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&session->claims, (struct claim){.next = partitions[i]});
    session->pace.assigned_ms = session_now_ms(session);
    session->report_due_ms = session->engine.now_ms + REPORT_MS;
    log_info("took %zu partitions, and has %zu", count, session->claims.count);
    TRY(find_routed_ends(session));
    return changelogs_restore(&session->changelogs, partitions, count);
}

enum outcome claims_drop(struct session *session, const struct place *partitions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct claim *claim = claims_find(session, partitions[i]);
        if (!claim) continue;
        if (claim->running) engine_stop(&session->engine, claim->running);
        changelogs_give_up(&session->changelogs, claim->next);
        *claim = session->claims.items[--session->claims.count];
    }
    TRY(changelogs_store(&session->changelogs));
    log_info("gave up %zu partitions, and has %zu", count, session->claims.count);
    return session->client->calls->release(session->client);
}

/* Returns whether its partition is to be read. */
static bool start_task(struct session *session, struct claim *claim) {
    const struct topic *input = claim->next.topic;
    changelogs_take(&session->changelogs, claim->next);
    claim->running = engine_start(&session->engine, input, claim->next.partition);
    session->stirred = true;
    if (!input->needs_option || options_text(session_options_of(session), input->needs_option))
        return true;
    claim->has_answered = true;
    if (claim->next.partition == 0)
        log_info("the topic %s is left unread until --%s is given", input->name,
                 input->needs_option);
    return false;
}

static void report_restoring(struct session *session, size_t waiting) {
    if (session->engine.now_ms < session->report_due_ms && waiting) return;
    session->report_due_ms = session->engine.now_ms + REPORT_MS;
    if (!waiting) return;
    int64_t read = 0, total = 0;
    VEC_EACH (log, &session->changelogs.all) {
        read += log->next_offset < log->target_offset ? log->next_offset : log->target_offset;
        total += log->target_offset;
    }
    log_info("restoring %zu partitions: %" PRId64 " of %" PRId64 " changelog offsets read", waiting,
             read, total);
}

enum outcome claims_start_restored(struct session *session) {
    size_t waiting = 0;
    VEC_EACH (claim, &session->claims)
        waiting += !claim->running && changelogs_remaining(&session->changelogs, claim->next);
    report_restoring(session, waiting);
    /* Tasks that start together hand each other their records, without a trip through Kafka. */
    if (waiting && pace_is_taking_over(session)) return OUTCOME_OK;
    VEC(struct place) started = {0};
    VEC_EACH (claim, &session->claims)
        if (!claim->running && !changelogs_remaining(&session->changelogs, claim->next) &&
            start_task(session, claim))
            VEC_PUSH(&started, claim->next);
    if (started.count == 0) return OUTCOME_OK;
    enum outcome outcome =
        session->client->calls->resume(session->client, started.items, started.count);
    VEC_FREE(&started);
    return outcome;
}
