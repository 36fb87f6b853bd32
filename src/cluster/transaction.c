#include "cluster/transaction.h"

#include "cluster/bundles.h"
#include "cluster/status.h"
#include "json/writer.h"

enum { TRIES_MAX = 4 };

static struct bytes as_json(struct transaction *transaction, const struct outgoing *record) {
    struct arena *arena = &transaction->arena;
    transaction->text.size = 0;
    json_add_message(&transaction->text,
                     message_unpack(arena, record->topic->message, record->value));
    return arena_copy(arena, buffer_bytes(&transaction->text));
}

static enum outcome produce(struct session *session, struct outgoing record, bool json) {
    int64_t *next_offset = NULL;
    struct claim *claim =
        record.topic->kind == TOPIC_ROUTED
            ? claims_find(session, (struct place){record.topic, record.partition, 0})
            : NULL;
    if (claim)
        next_offset = &claim->sent_until;
    else if (topic_is_table(record.topic))
        next_offset =
            &changelogs_find(&session->changelogs, record.topic, record.partition)->sent_offset;
    else if (json && topic_is_output(record.topic) && record.value.data)
        record.value = as_json(&session->transaction, &record);
    return session->client->calls->produce(session->client, &record, next_offset);
}

/* Sends the records from number `first` on. The first of all opens the transaction. */
static enum outcome send_from(struct session *session, const outgoing_list *records, size_t first) {
    if (first == records->count) return OUTCOME_OK;
    struct transaction *transaction = &session->transaction;
    if (!transaction->is_open) {
        TRY(session->client->calls->begin(session->client));
        transaction->is_open = true;
        transaction->opened_ms = session->engine.now_ms;
    }
    bool json = options_is(session_options_of(session), "output-format", "json");
    for (size_t i = first; i < records->count; i++) TRY(produce(session, records->items[i], json));
    return OUTCOME_OK;
}

enum outcome transaction_send_staged(struct session *session) {
    VEC_EACH (claim, &session->claims) {
        if (!claim->running) continue;
        TRY(send_from(session, &claim->running->task.staged, claim->sent_ahead));
        claim->sent_ahead = claim->running->task.staged.count;
    }
    return OUTCOME_OK;
}

static enum outcome send_prepared(struct session *session) {
    TRY(send_from(session, &session->transaction.bundles, 0));
    VEC_EACH (claim, &session->claims) {
        if (!claim->running) continue;
        TRY(send_from(session, &claim->running->prepared.staged, claim->sent_ahead));
        claim->sent_ahead = 0;
    }
    return OUTCOME_OK;
}

enum outcome transaction_send(struct session *session) {
    struct transaction *transaction = &session->transaction;
    TRY_OR_STOP(engine_prepare(&session->engine, &session->client->error));
    bundles_pack(&session->engine, &transaction->arena, &transaction->bundles);
    transaction->is_busy = false;
    VEC_EACH (claim, &session->claims) {
        struct outgoing status;
        if (status_if_changed(session, claim, &status)) VEC_PUSH(&transaction->statuses, status);
        transaction->is_busy |= claim->running && status_is_writing(claim->running);
        VEC_PUSH(&transaction->offsets, claim->next);
    }
    TRY(send_prepared(session));
    engine_store_rows(&session->engine);
    transaction->is_sent = true;
    return OUTCOME_OK;
}

/* The status records go last, as an open transaction holds back all who read their topic. */
static enum outcome try_to_commit(struct session *session) {
    struct transaction *transaction = &session->transaction;
    TRY(send_from(session, &transaction->statuses, 0));
    if (!transaction->is_open) return OUTCOME_OK;
    transaction->is_open = false;
    /* The offsets of every claim, moved or not: they are what fences an owner that was replaced. */
    return session->client->calls->commit(session->client, transaction->offsets.items,
                                          transaction->offsets.count);
}

/* A rebalance that ends within a commit spoils it, though our partitions stay ours. */
static enum outcome commit_in_kafka(struct session *session) {
    for (int tries = 1;; tries++) {
        enum outcome outcome = try_to_commit(session);
        if (outcome != OUTCOME_AGAIN) return outcome;
        if (tries == TRIES_MAX) return OUTCOME_RESTART;
        TRY(send_prepared(session));
    }
}

enum outcome transaction_commit(struct session *session) {
    struct transaction *transaction = &session->transaction;
    TRY(commit_in_kafka(session));
    /* A crash here leaves Kafka ahead of the store, which the next restore makes good. */
    changelogs_committed(&session->changelogs);
    TRY(changelogs_store(&session->changelogs));
    engine_committed(&session->engine);
    transaction->bundles.count = transaction->statuses.count = transaction->offsets.count = 0;
    transaction->is_sent = false;
    arena_reset(&transaction->arena);
    return OUTCOME_OK;
}

void transaction_free(struct transaction *transaction) {
    VEC_FREE(&transaction->bundles);
    VEC_FREE(&transaction->statuses);
    VEC_FREE(&transaction->offsets);
    arena_free(&transaction->arena);
    buffer_free(&transaction->text);
}
