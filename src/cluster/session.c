#include "cluster/session.h"

const struct option_spec session_options[] = {
    {"commit-ms", OPTION_INT, "MS", "100", "The usual time between commits", .low = 1,
     .high = 60000},
    {"max-rejected", OPTION_REAL, "SHARE", "0.99",
     "Stop if more than this share of 1,000 or more input records in a row is rejected", .high = 1},
    {"output-format", OPTION_CHOICE, "protobuf|json", "protobuf",
     "How records on the output topics are written", .stored = true},
    {0},
};

enum {
    IDLE_WAIT_MS = 100,
    /* Input is routed in such pieces, while it is cached. Links then take a fifth of the room. */
    PIECE_BYTES_PER_WORKER = 2 << 20,
    POLLS_PER_CLOCK_READING = 256,
};

enum outcome session_open(struct session *session) {
    pace_open(session);
    session->changelogs = (struct changelogs){session->client, .engine = &session->engine};
    TRY(changelogs_open(&session->changelogs));
    session->engine.can_replay = true;
    engine_open(&session->engine);
    return OUTCOME_OK;
}

void session_close(struct session *session) {
    engine_close(&session->engine);
    changelogs_close(&session->changelogs);
    tables_discard(session->engine.tables);
    transaction_free(&session->transaction);
    VEC_FREE(&session->claims);
    batch_free(&session->batch);
}

static void assess_health(struct session *session) {
    struct health *health = &session->engine.health;
    health->lag = 0;
    health->restored = health->knows_lag = session->has_joined;
    VEC_EACH (claim, &session->claims) {
        health->restored &= claim->running != NULL;
        health->knows_lag &= claim->has_answered;
        if (claim->has_gathered)
            health->lag += (uint64_t)session->client->calls->lag(session->client, claim->next);
        claim->has_gathered = false;
    }
}

static bool do_deferred_work(struct session *session) {
    return pace_allows_work(session) && engine_work(&session->engine);
}

/* Starting a restored task may take longer than a transaction should stay open. */
static enum outcome send_ahead(struct session *session) {
    return session->engine.health.restored ? transaction_send_staged(session) : OUTCOME_OK;
}

/* One slice at least, and more so that a rater's new list can commit with the rating. */
static enum outcome work_before_commit(struct session *session) {
    int64_t until_ms = session_now_ms(session) + pace_awaited_work_ms(session);
    while (do_deferred_work(session) && engine_work_is_awaited(&session->engine) &&
           session_now_ms(session) < until_ms)
        TRY(send_ahead(session));
    return OUTCOME_OK;
}

static enum outcome begin_commit(struct session *session) {
    struct engine *engine = &session->engine;
    assess_health(session);
    pace_begin_commit(session);
    engine->has_received = session->batch.records > 0;
    batch_route(session);
    engine_process(engine, claims_addressee, session);
    TRY_OR_STOP(batch_judge(session));
    if (!session->transaction.is_open) TRY(work_before_commit(session));
    engine_process(engine, claims_addressee, session);
    batch_clear(&session->batch);
    session->stirred = false;
    return transaction_send(session);
}

static enum outcome end_commit(struct session *session) {
    if (!session->transaction.is_sent) return OUTCOME_OK;
    /* The brokers are still taking its records. */
    batch_route(session);
    TRY(transaction_commit(session));
    session->stirred |= session->transaction.is_busy || session->engine.catching_up ||
                        engine_backlog(&session->engine);
    pace_end_commit(session);
    return OUTCOME_OK;
}

enum outcome session_commit(struct session *session) {
    TRY(end_commit(session));
    TRY(begin_commit(session));
    return end_commit(session);
}

enum outcome session_close_transaction(struct session *session) {
    TRY(end_commit(session));
    /* Work may read rows that were followed in this round. */
    TRY(changelogs_store(&session->changelogs));
    return session->transaction.is_open ? session_commit(session) : OUTCOME_OK;
}

static enum outcome rebalance(struct session *session, const struct delivery *delivery) {
    TRY(session_close_transaction(session));
    if (delivery->kind == DELIVERED_ASSIGNED)
        return claims_add(session, delivery->partitions, delivery->partition_count);
    TRY(session_commit(session));
    return claims_drop(session, delivery->partitions, delivery->partition_count);
}

/* Polls until nothing is left, the batch is full, or it has taken a commit interval. */
static enum outcome gather(struct session *session, bool *drained) {
    int64_t deadline_ms = session_now_ms(session) + session->pace.commit_ms;
    size_t followed_bytes = 0;
    size_t piece_bytes = PIECE_BYTES_PER_WORKER * session->engine.workers->count;
    for (size_t polls = 1; batch_size(&session->batch) + followed_bytes < session->pace.batch_bytes;
         polls++) {
        struct delivery delivery = {0};
        TRY(session->client->calls->poll(session->client, &delivery));
        *drained = delivery.kind == DELIVERED_NOTHING;
        if (*drained) break;
        if (delivery.kind == DELIVERED_ASSIGNED || delivery.kind == DELIVERED_REVOKED) {
            TRY(rebalance(session, &delivery));
            session->stirred = true;
        } else if (topic_is_table(delivery.place.topic)) {
            session->stirred |= changelogs_accept(&session->changelogs, &delivery);
            followed_bytes += delivery.key.size + delivery.value.size;
        } else {
            session->stirred |= batch_accept(session, &delivery);
        }
        if (session->batch.input_bytes >= piece_bytes) batch_route(session);
        if (polls % POLLS_PER_CLOCK_READING == 0 && session_now_ms(session) >= deadline_ms) break;
    }
    return OUTCOME_OK;
}

enum outcome session_step(struct session *session) {
    bool drained = false;
    TRY(gather(session, &drained));
    TRY(end_commit(session));
    /* Tasks that start must read the restored rows, and then be noted as current. */
    TRY(changelogs_store(&session->changelogs));
    TRY(claims_start_restored(session));
    TRY(changelogs_store(&session->changelogs));

    if (pace_is_due(session, drained) && session->stirred) return begin_commit(session);
    if (!drained) return OUTCOME_OK;
    if (do_deferred_work(session)) {
        session->stirred = true;
        return session->engine.backfill.is_on ? send_ahead(session) : OUTCOME_OK;
    }
    int64_t until_due_ms = pace_idle_wait_ms(session);
    if (engine_wants_commit(&session->engine) || (session->stirred && until_due_ms <= 0))
        return begin_commit(session);
    session->client->calls->wait(session->client, session->stirred ? until_due_ms : IDLE_WAIT_MS);
    return OUTCOME_OK;
}
