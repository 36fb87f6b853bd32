#include "cluster/transaction.h"

#include "cluster/status.h"
#include "json/writer.h"

enum { BUNDLE_BYTES = 256 << 10, TRIES_MAX = 4 };

/* Routed records bound for one partition. */
struct bundle {
    const struct topic *topic;
    uint32_t partition;
    VEC(ProtobufCBinaryData) records;
    size_t bytes;
};

struct transaction {
    struct session *session;
    VEC(struct outgoing) made;  /* bundles and status records */
    VEC(struct bundle) bundles; /* a topic's partitions stand together, in order */
    VEC(struct place) offsets;
    struct buffer text;
};

static void seal(struct transaction *transaction, struct bundle *bundle) {
    if (bundle->records.count == 0) return;
    Kith__Bundle message = KITH__BUNDLE__INIT;
    message.records = bundle->records.items;
    message.n_records = bundle->records.count;
    struct bytes wire = message_pack_in(&transaction->session->arena, &message.base);
    VEC_PUSH(&transaction->made,
             (struct outgoing){bundle->topic, bundle->partition, .value = wire});
    bundle->records.count = bundle->bytes = 0;
}

static struct bundle *bundle_for(struct transaction *transaction, const struct outgoing *record) {
    uint32_t partitions = transaction->session->engine.tables->state.partitions;
    size_t first = 0;
    while (first < transaction->bundles.count &&
           transaction->bundles.items[first].topic != record->topic)
        first += partitions;
    for (uint32_t partition = 0; transaction->bundles.count < first + partitions; partition++)
        VEC_PUSH(&transaction->bundles, (struct bundle){record->topic, .partition = partition});
    return &transaction->bundles.items[first + record->partition];
}

static void bundle_routed(struct transaction *transaction) {
    VEC_EACH (running, &transaction->session->engine.tasks) {
        VEC_EACH (record, &(*running)->task.routed) {
            struct bundle *bundle = bundle_for(transaction, record);
            if (bundle->bytes + record->value.size > BUNDLE_BYTES) seal(transaction, bundle);
            VEC_PUSH(&bundle->records, bytes_to_field(record->value));
            bundle->bytes += record->value.size + 2;
        }
    }
    VEC_EACH (bundle, &transaction->bundles) seal(transaction, bundle);
}

static struct bytes as_json(struct transaction *transaction, const struct outgoing *record) {
    struct arena *arena = &transaction->session->arena;
    transaction->text.size = 0;
    json_add_message(&transaction->text,
                     message_unpack(arena, record->topic->message, record->value));
    return arena_copy(arena, buffer_bytes(&transaction->text));
}

static enum outcome produce(struct transaction *transaction, struct outgoing record, bool json) {
    struct session *session = transaction->session;
    int64_t *next_offset = NULL;
    struct claim *claim =
        record.topic->kind == TOPIC_ROUTED
            ? session_claim(session, (struct place){record.topic, record.partition, 0})
            : NULL;
    if (claim)
        next_offset = &claim->sent_until;
    else if (topic_is_table(record.topic))
        next_offset =
            &changelogs_find(&session->changelogs, record.topic, record.partition)->next_offset;
    else if (json && topic_is_output(record.topic) && record.value.data)
        record.value = as_json(transaction, &record);
    return session->client->calls->produce(session->client, &record, next_offset);
}

static enum outcome send_all(struct transaction *transaction) {
    struct session *session = transaction->session;
    struct client *client = session->client;
    bool json = options_is(session->engine.tables->state.options, "output-format", "json");
    TRY(client->calls->begin(client));
    VEC_EACH (record, &transaction->made) TRY(produce(transaction, *record, json));
    VEC_EACH (running, &session->engine.tasks)
        VEC_EACH (record, &(*running)->task.staged) TRY(produce(transaction, *record, json));
    /* The offsets of every claim, moved or not: they are what fences an owner that was replaced. */
    return client->calls->commit(client, transaction->offsets.items, transaction->offsets.count);
}

/* A rebalance that ends within a commit spoils it, though our partitions stay ours. */
static enum outcome send_until_taken(struct transaction *transaction) {
    for (int tries = 0; tries < TRIES_MAX; tries++) {
        enum outcome outcome = send_all(transaction);
        if (outcome != OUTCOME_AGAIN) return outcome;
    }
    return OUTCOME_RESTART;
}

static enum outcome commit(struct transaction *transaction, bool *was_busy) {
    struct session *session = transaction->session;
    TRY_OR_STOP(engine_prepare(&session->engine, &session->client->error));
    bundle_routed(transaction);
    *was_busy = false;
    VEC_EACH (claim, &session->claims) {
        struct outgoing status;
        if (status_if_changed(session, claim, &status)) VEC_PUSH(&transaction->made, status);
        *was_busy |= claim->running && status_is_writing(claim->running);
        VEC_PUSH(&transaction->offsets, claim->next);
    }
    if (*was_busy || transaction->made.count) TRY(send_until_taken(transaction));
    /* A crash here leaves Kafka ahead of the store, which the next restore makes good. */
    engine_store_rows(&session->engine);
    TRY(changelogs_store(&session->changelogs));
    engine_committed(&session->engine);
    return OUTCOME_OK;
}

enum outcome transaction_commit(struct session *session, bool *was_busy) {
    struct transaction transaction = {.session = session};
    enum outcome outcome = commit(&transaction, was_busy);
    VEC_EACH (bundle, &transaction.bundles) VEC_FREE(&bundle->records);
    VEC_FREE(&transaction.bundles);
    VEC_FREE(&transaction.made);
    VEC_FREE(&transaction.offsets);
    buffer_free(&transaction.text);
    return outcome;
}
