#include "cluster/batch.h"

#include <inttypes.h>

#include "cluster/session.h"

void batch_route(struct session *session) {
    session->batch.routed_bytes = engine_process_inputs(&session->engine);
    session->batch.input_bytes = 0;
    arena_reset(&session->batch.input);
}

size_t batch_size(const struct batch *batch) {
    return batch->input_bytes + batch->bundle_bytes + batch->routed_bytes;
}

static struct bytes keep(struct session *session, struct bytes bytes) {
    session->batch.input_bytes += bytes.size;
    return bytes.data ? arena_copy(&session->batch.input, bytes) : TOMBSTONE;
}

static void queue_record(struct session *session, struct claim *claim, struct record record) {
    VEC_PUSH(&claim->running->inbox, record);
    session->batch.records++;
    claim->has_gathered = true;
}

static void queue_bundle(struct session *session, struct claim *claim, struct bytes wire) {
    const Kith__Bundle *bundle = state_unpack(
        &session->engine.tables->state, &kith__bundle__descriptor, wire, &session->batch.bundles);
    for (size_t i = 0; bundle && i < bundle->n_records; i++)
        queue_record(session, claim, (struct record){.value = bytes_of_field(bundle->records[i])});
    session->batch.bundle_bytes +=
        wire.size + (bundle ? bundle->n_records * sizeof(struct record) : 0);
}

bool batch_accept(struct session *session, const struct delivery *delivery) {
    struct claim *claim = claims_find(session, delivery->place);
    int64_t next_offset = delivery_next_offset(delivery);
    if (!claim) return false;
    bool is_first = !claim->has_answered;
    claim->has_answered = true;
    if (next_offset <= claim->next.offset) return is_first;
    INVARIANT(claim->running);
    claim->next.offset = next_offset;
    if (delivery->kind == DELIVERED_POSITION) return true;
    if (claim->next.topic->kind == TOPIC_ROUTED) {
        queue_bundle(session, claim, delivery->value);
        return true;
    }
    session->batch.has_input = true;
    session->batch.input_bytes += sizeof(struct record);
    claim->records_judged++;
    queue_record(session, claim,
                 (struct record){.key = keep(session, delivery->key),
                                 .value = keep(session, delivery->value),
                                 .time_ms = delivery->time_ms,
                                 .position = (uint64_t)delivery->place.offset});
    return true;
}

bool batch_judge(struct session *session) {
    VEC_EACH (claim, &session->claims) {
        if (claim->records_judged < JUDGED_RECORDS_MIN) continue;
        const struct task *task = &claim->running->task;
        uint64_t rejected = task->rejected_count - claim->rejected_before;
        if ((double)rejected > (double)claim->records_judged *
                                   options_real(session_options_of(session), "max-rejected"))
            return FAIL(&session->client->error,
                        "%" PRIu64 " of the last %" PRIu64 " records in partition %u of %s were "
                        "rejected, such as: %s. Mend the producer or the options; to pass over "
                        "these records, run with --max-rejected 1",
                        rejected, claim->records_judged, task->partition, task->input->name,
                        task->last_rejection.text);
        claim->records_judged = 0;
        claim->rejected_before = task->rejected_count;
    }
    return true;
}

void batch_clear(struct batch *batch) {
    INVARIANT(batch->input_bytes == 0);
    arena_reset(&batch->bundles);
    *batch = (struct batch){.input = batch->input, .bundles = batch->bundles};
}

void batch_free(struct batch *batch) {
    arena_free(&batch->input);
    arena_free(&batch->bundles);
}
