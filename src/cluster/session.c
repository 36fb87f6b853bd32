#include "cluster/session.h"

#include <inttypes.h>
#include <math.h>

#include "system/log.h"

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
    TAKING_OVER_MS = 100,
    REPORT_MS = 2000,
    BATCH_BYTES_MIN = 512 << 10,
    /* Input is routed in such pieces, while it is cached. Links then take a fifth of the room. */
    PIECE_BYTES_PER_WORKER = 2 << 20,
    SLOW_COMMIT_MS = 3000,
    OPEN_MS_MAX = 1000, /* of a transaction, which holds back its topics' readers */
    RATE_MEMORY_MS = 10000,
    POLLS_PER_CLOCK_READING = 256,
};

static int64_t now_ms(struct session *session) {
    return session->engine.now_ms = session->client->calls->now_ms(session->client);
}

static const struct options *options_of(const struct session *session) {
    return session->engine.tables->state.options;
}

enum outcome session_open(struct session *session) {
    session->commit_ms = options_int(options_of(session), "commit-ms");
    session->batch_bytes = BATCH_BYTES_MIN;
    session->report_due_ms = now_ms(session) + REPORT_MS;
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
    arena_free(&session->input);
    arena_free(&session->bundles);
}

struct claim *session_claim(struct session *session, struct place place) {
    VEC_EACH (claim, &session->claims)
        if (claim->next.topic == place.topic && claim->next.partition == place.partition)
            return claim;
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
    VEC_EACH (end, &ends) session_claim(session, *end)->sent_until = end->offset;
    VEC_FREE(&ends);
    return outcome;
}

/* A record for a task of this instance skips Kafka, unless it could overtake an earlier one. */
static struct running_task *addressee(void *session, const struct outgoing *sent) {
    struct claim *claim = session_claim(session, (struct place){sent->topic, sent->partition, 0});
    return claim && claim->next.offset >= claim->sent_until ? claim->running : NULL;
}

/* Batches grow only while commits are quick. Otherwise slow brokers would time out the same large
 * transaction again and again. */
static void size_next_batch(struct session *session, int64_t took_ms) {
    size_t *bytes = &session->batch_bytes, most = budget_batch_bytes(&session->engine);
    if (took_ms > SLOW_COMMIT_MS)
        *bytes = *bytes / 2 > BATCH_BYTES_MIN ? *bytes / 2 : BATCH_BYTES_MIN;
    else if (session->batch_was_full && took_ms < SLOW_COMMIT_MS / 2)
        *bytes = *bytes * 2 < most ? *bytes * 2 : most;
}

static void route_input(struct session *session) {
    session->routed_bytes = engine_process_inputs(&session->engine);
    session->input_bytes = 0;
    arena_reset(&session->input);
}

static size_t gathered_bytes(const struct session *session) {
    return session->input_bytes + session->bundle_bytes + session->routed_bytes;
}

static enum outcome end_commit(struct session *session) {
    if (!session->transaction.is_sent) return OUTCOME_OK;
    /* The brokers are still taking its records. */
    route_input(session);
    TRY(transaction_commit(session));
    session->stirred |= session->transaction.is_busy || session->engine.catching_up ||
                        engine_backlog(&session->engine);
    size_next_batch(session, now_ms(session) - session->last_commit_ms);
    return OUTCOME_OK;
}

static enum outcome on_assigned(struct session *session, const struct delivery *delivery) {
    TRY(end_commit(session));
    for (size_t i = 0; i < delivery->partition_count; i++)
        VEC_PUSH(&session->claims, (struct claim){.next = delivery->partitions[i]});
    session->has_joined = true;
    if (delivery->partition_count == 0) return OUTCOME_OK;
    session->assigned_ms = now_ms(session);
    log_info("took %zu partitions, and has %zu", delivery->partition_count, session->claims.count);
    TRY(find_routed_ends(session));
    return changelogs_restore(&session->changelogs, delivery->partitions,
                              delivery->partition_count);
}

static enum outcome on_revoked(struct session *session, const struct delivery *delivery) {
    TRY(end_commit(session));
    /* Work may read rows that were followed in this round. */
    TRY(changelogs_store(&session->changelogs));
    TRY(session_commit(session));
    for (size_t i = 0; i < delivery->partition_count; i++) {
        struct claim *claim = session_claim(session, delivery->partitions[i]);
        if (!claim) continue;
        if (claim->running) engine_stop(&session->engine, claim->running);
        changelogs_give_up(&session->changelogs, claim->next);
        *claim = session->claims.items[--session->claims.count];
    }
    TRY(changelogs_store(&session->changelogs));
    log_info("gave up %zu partitions, and has %zu", delivery->partition_count,
             session->claims.count);
    return session->client->calls->release(session->client);
}

static struct bytes keep(struct session *session, struct bytes bytes) {
    session->input_bytes += bytes.size;
    return bytes.data ? arena_copy(&session->input, bytes) : TOMBSTONE;
}

static void queue_record(struct session *session, struct claim *claim, struct record record) {
    VEC_PUSH(&claim->running->inbox, record);
    session->gathered_records++;
    claim->has_gathered = true;
}

static void queue_bundle(struct session *session, struct claim *claim, struct bytes wire) {
    const Kith__Bundle *bundle = state_unpack(&session->engine.tables->state,
                                              &kith__bundle__descriptor, wire, &session->bundles);
    for (size_t i = 0; bundle && i < bundle->n_records; i++)
        queue_record(session, claim, (struct record){.value = bytes_of_field(bundle->records[i])});
    session->bundle_bytes += wire.size + (bundle ? bundle->n_records * sizeof(struct record) : 0);
}

/* Returns whether the delivery was news. */
static bool accept_input(struct session *session, const struct delivery *delivery) {
    struct claim *claim = session_claim(session, delivery->place);
    int64_t next_offset = delivery->place.offset + (delivery->kind == DELIVERED_RECORD);
    if (!claim || next_offset <= claim->next.offset) return false;
    INVARIANT(claim->running);
    claim->next.offset = next_offset;
    if (delivery->kind == DELIVERED_POSITION) return true;
    if (claim->next.topic->kind == TOPIC_ROUTED) {
        queue_bundle(session, claim, delivery->value);
        return true;
    }
    session->gathered_input = true;
    session->input_bytes += sizeof(struct record);
    claim->records_judged++;
    queue_record(session, claim,
                 (struct record){.key = keep(session, delivery->key),
                                 .value = keep(session, delivery->value),
                                 .time_ms = delivery->time_ms,
                                 .position = (uint64_t)delivery->place.offset});
    return true;
}

/* Polls until nothing is left, the batch is full, or it has taken a commit interval. */
static enum outcome gather(struct session *session, bool *drained) {
    int64_t deadline_ms = now_ms(session) + session->commit_ms;
    size_t followed_bytes = 0,
           piece_bytes = PIECE_BYTES_PER_WORKER * session->engine.workers->count;
    for (size_t polls = 1; gathered_bytes(session) + followed_bytes < session->batch_bytes;
         polls++) {
        struct delivery delivery = {0};
        TRY(session->client->calls->poll(session->client, &delivery));
        *drained = delivery.kind == DELIVERED_NOTHING;
        if (*drained) break;
        if (delivery.kind == DELIVERED_ASSIGNED || delivery.kind == DELIVERED_REVOKED) {
            TRY((delivery.kind == DELIVERED_ASSIGNED ? on_assigned : on_revoked)(session,
                                                                                 &delivery));
            session->stirred = true;
        } else if (topic_is_table(delivery.place.topic)) {
            session->stirred |= changelogs_accept(&session->changelogs, &delivery);
            followed_bytes += delivery.key.size + delivery.value.size;
        } else {
            session->stirred |= accept_input(session, &delivery);
        }
        if (session->input_bytes >= piece_bytes) route_input(session);
        if (polls % POLLS_PER_CLOCK_READING == 0 && now_ms(session) >= deadline_ms) break;
    }
    return OUTCOME_OK;
}

/* Returns whether its partition is to be read. */
static bool start_task(struct session *session, struct claim *claim) {
    const struct topic *input = claim->next.topic;
    changelogs_take(&session->changelogs, claim->next);
    claim->running = engine_start(&session->engine, input, claim->next.partition);
    session->stirred = true;
    if (!input->needs_option || options_text(options_of(session), input->needs_option)) return true;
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

/* New partitions have a tail to restore, and input that has waited. For a moment, those go first.
 */
static bool is_taking_over(const struct session *session) {
    int64_t since_ms = session->engine.now_ms - session->assigned_ms;
    return since_ms >= 0 && since_ms < TAKING_OVER_MS;
}

static enum outcome start_restored_tasks(struct session *session) {
    size_t waiting = 0;
    VEC_EACH (claim, &session->claims)
        waiting += !claim->running && changelogs_remaining(&session->changelogs, claim->next);
    report_restoring(session, waiting);
    /* Tasks that start together hand each other their records, without a trip through Kafka. */
    if (waiting && is_taking_over(session)) return OUTCOME_OK;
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

static bool is_behind(const struct session *session) {
    return session->batch_was_full || session->engine.health.lag > BACKFILL_RECORDS;
}

/* A backfill defers it all. A mere burst does not keep raters waiting. */
static bool do_deferred_work(struct session *session) {
    struct engine *engine = &session->engine;
    if (is_taking_over(session)) return false;
    bool may_work = !engine->catching_up || (!is_behind(session) && engine_work_is_awaited(engine));
    return may_work && engine_work(engine);
}

/* A large batch is a backfill, unless batches have been that large for some time. */
static bool is_burst(struct session *session) {
    double records = (double)session->gathered_records;
    double elapsed_ms = fmax(1, (double)(session->engine.now_ms - session->last_commit_ms));
    session->last_commit_ms = session->engine.now_ms;
    session->records_per_ms +=
        (records / elapsed_ms - session->records_per_ms) * fmin(1, elapsed_ms / RATE_MEMORY_MS);
    return records >
           BACKFILL_RECORDS + 2 * session->records_per_ms * fmin(elapsed_ms, SLOW_COMMIT_MS);
}

static void assess_health(struct session *session) {
    struct health *health = &session->engine.health;
    health->lag = 0;
    health->restored = session->has_joined;
    VEC_EACH (claim, &session->claims) {
        health->restored &= claim->running != NULL;
        if (claim->has_gathered)
            health->lag += (uint64_t)session->client->calls->lag(session->client, claim->next);
        claim->has_gathered = false;
    }
    session->batch_was_full = gathered_bytes(session) >= session->batch_bytes;
    session->engine.catching_up = is_burst(session) || is_behind(session);
}

/* Input that is nearly all bad is the wrong topic or format. This batch is left unread. */
static bool judge_rejections(struct session *session) {
    VEC_EACH (claim, &session->claims) {
        if (claim->records_judged < JUDGED_RECORDS_MIN) continue;
        const struct task *task = &claim->running->task;
        uint64_t rejected = task->rejected_count - claim->rejected_before;
        if ((double)rejected >
            (double)claim->records_judged * options_real(options_of(session), "max-rejected"))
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

/* One slice at least, and more so that a rater's new list can commit with the rating. */
static enum outcome work_before_commit(struct session *session) {
    int64_t most_ms = 2 * session->commit_ms < OPEN_MS_MAX ? 2 * session->commit_ms : OPEN_MS_MAX;
    for (int64_t until_ms = now_ms(session) + most_ms; do_deferred_work(session) &&
                                                       engine_work_is_awaited(&session->engine) &&
                                                       now_ms(session) < until_ms;)
        TRY(transaction_send_staged(session));
    return OUTCOME_OK;
}

static enum outcome begin_commit(struct session *session) {
    struct engine *engine = &session->engine;
    int64_t started_ms = now_ms(session);
    assess_health(session);
    if (session->gathered_input) session->last_input_ms = started_ms;
    engine->has_received = session->gathered_records > 0;
    route_input(session);
    engine_process(engine, addressee, session);
    TRY_OR_STOP(judge_rejections(session));
    TRY(work_before_commit(session));
    engine_process(engine, addressee, session);

    session->bundle_bytes = session->routed_bytes = session->gathered_records = 0;
    session->gathered_input = session->stirred = false;
    arena_reset(&session->bundles);
    return transaction_send(session);
}

enum outcome session_commit(struct session *session) {
    TRY(end_commit(session));
    TRY(begin_commit(session));
    return end_commit(session);
}

/* The interval is for gathering input and the results of work. Records on their way between
 * operators, or to a new owner, have waited one out already, and the last status has none to wait
 * for. */
static int64_t idle_interval_ms(const struct session *session) {
    bool gathers =
        session->gathered_input || (!session->gathered_records && engine_backlog(&session->engine));
    return gathers && !is_taking_over(session) ? session->commit_ms : session->commit_ms / 4;
}

/* A backfill gains from larger commits, and so does the work that it leaves. */
static int64_t busy_interval_ms(const struct session *session, bool drained) {
    const struct engine *engine = &session->engine;
    bool in_bulk =
        engine->catching_up ? !drained : engine->budget.backfilling && !session->gathered_input;
    return in_bulk   ? 10 * session->commit_ms
           : drained ? idle_interval_ms(session)
                     : session->commit_ms;
}

static int64_t until_commit_ms(struct session *session, int64_t interval_ms) {
    /* Input need not wait out the commits of deferred work. */
    int64_t last_ms = session->gathered_input ? session->last_input_ms : session->last_commit_ms;
    int64_t due_ms = last_ms + interval_ms,
            latest_ms = session->transaction.opened_ms + OPEN_MS_MAX;
    if (session->transaction.is_open && latest_ms < due_ms) due_ms = latest_ms;
    bool clock_was_set_back = now_ms(session) < last_ms;
    return clock_was_set_back ? 0 : due_ms - session->engine.now_ms;
}

enum outcome session_step(struct session *session) {
    bool drained = false;
    TRY(gather(session, &drained));
    TRY(end_commit(session));
    /* Tasks that start must read the restored rows, and then be noted as current. */
    TRY(changelogs_store(&session->changelogs));
    TRY(start_restored_tasks(session));
    TRY(changelogs_store(&session->changelogs));

    bool due = until_commit_ms(session, busy_interval_ms(session, drained)) <= 0;
    if (session->stirred && (due || gathered_bytes(session) >= session->batch_bytes))
        return begin_commit(session);
    if (!drained) return OUTCOME_OK;
    if (do_deferred_work(session)) {
        session->stirred = true;
        return session->engine.budget.backfilling ? transaction_send_staged(session) : OUTCOME_OK;
    }
    int64_t until_due_ms = until_commit_ms(session, idle_interval_ms(session));
    if (engine_wants_commit(&session->engine) || (session->stirred && until_due_ms <= 0))
        return begin_commit(session);
    session->client->calls->wait(session->client, session->stirred ? until_due_ms : IDLE_WAIT_MS);
    return OUTCOME_OK;
}
