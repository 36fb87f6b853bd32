#include "cluster/pace.h"

#include <math.h>

#include "cluster/session.h"

enum {
    TAKING_OVER_MS = 100,
    BATCH_BYTES_MIN = 512 << 10,
    SLOW_COMMIT_MS = 3000,
    OPEN_MS_MAX = 1000, /* of a transaction, which holds back its topics' readers */
    AWAITED_WORK_MS_MAX = 1000,
    RATE_MEMORY_MS = 10000,
};

void pace_open(struct session *session) {
    session->pace =
        (struct pace){.commit_ms = options_int(session_options_of(session), "commit-ms"),
                      .batch_bytes = BATCH_BYTES_MIN};
}

bool pace_is_taking_over(const struct session *session) {
    int64_t since_ms = session->engine.now_ms - session->pace.assigned_ms;
    return since_ms >= 0 && since_ms < TAKING_OVER_MS;
}

static bool is_behind(const struct session *session) {
    return session->pace.batch_was_full || session->engine.health.lag > BACKFILL_RECORDS;
}

/* A backfill defers it all. A mere burst does not keep raters waiting. */
bool pace_allows_work(const struct session *session) {
    const struct engine *engine = &session->engine;
    if (pace_is_taking_over(session)) return false;
    return !engine->catching_up || (!is_behind(session) && engine_work_is_awaited(engine));
}

int64_t pace_awaited_work_ms(const struct session *session) {
    int64_t wait_ms = 2 * session->pace.commit_ms;
    return wait_ms < AWAITED_WORK_MS_MAX ? wait_ms : AWAITED_WORK_MS_MAX;
}

/* A large batch is a backfill, unless batches have been that large for some time. */
static bool is_burst(struct session *session) {
    double records = (double)session->batch.records;
    double elapsed_ms = fmax(1, (double)(session->engine.now_ms - session->pace.last_commit_ms));
    session->pace.last_commit_ms = session->engine.now_ms;
    session->pace.records_per_ms += (records / elapsed_ms - session->pace.records_per_ms) *
                                    fmin(1, elapsed_ms / RATE_MEMORY_MS);
    return records >
           BACKFILL_RECORDS + 2 * session->pace.records_per_ms * fmin(elapsed_ms, SLOW_COMMIT_MS);
}

void pace_begin_commit(struct session *session) {
    int64_t started_ms = session_now_ms(session);
    if (session->batch.has_input) session->pace.last_input_ms = started_ms;
    session->pace.batch_was_full = batch_size(&session->batch) >= session->pace.batch_bytes;
    session->engine.catching_up = is_burst(session) || is_behind(session);
}

/* Batches grow only while commits are quick. Otherwise slow brokers would time out the same large
 * transaction again and again. */
void pace_end_commit(struct session *session) {
    int64_t took_ms = session_now_ms(session) - session->pace.last_commit_ms;
    size_t *bytes = &session->pace.batch_bytes, most = budget_batch_bytes(&session->engine);
    if (took_ms > SLOW_COMMIT_MS)
        *bytes = *bytes / 2 > BATCH_BYTES_MIN ? *bytes / 2 : BATCH_BYTES_MIN;
    else if (session->pace.batch_was_full && took_ms < SLOW_COMMIT_MS / 2)
        *bytes = *bytes * 2 < most ? *bytes * 2 : most;
}

/* The interval is for gathering input and the results of work. Records on their way between
 * operators, or to a new owner, have waited one out already, and the last status has none to wait
 * for. */
static int64_t idle_interval_ms(const struct session *session) {
    bool gathers =
        session->batch.has_input || (!session->batch.records && engine_backlog(&session->engine));
    return gathers && !pace_is_taking_over(session) ? session->pace.commit_ms
                                                    : session->pace.commit_ms / 4;
}

/* A backfill gains from larger commits, and so does the work that it leaves. */
static int64_t busy_interval_ms(const struct session *session, bool drained) {
    const struct engine *engine = &session->engine;
    bool in_bulk =
        engine->catching_up ? !drained : engine->backfill.is_on && !session->batch.has_input;
    return in_bulk   ? 10 * session->pace.commit_ms
           : drained ? idle_interval_ms(session)
                     : session->pace.commit_ms;
}

static int64_t until_commit_ms(struct session *session, int64_t interval_ms) {
    /* Input need not wait out the commits of deferred work. */
    int64_t last_ms =
        session->batch.has_input ? session->pace.last_input_ms : session->pace.last_commit_ms;
    int64_t due_ms = last_ms + interval_ms;
    int64_t latest_ms = session->transaction.opened_ms + OPEN_MS_MAX;
    if (session->transaction.is_open && latest_ms < due_ms) due_ms = latest_ms;
    bool clock_was_set_back = session_now_ms(session) < last_ms;
    return clock_was_set_back ? 0 : due_ms - session->engine.now_ms;
}

bool pace_is_due(struct session *session, bool drained) {
    return until_commit_ms(session, busy_interval_ms(session, drained)) <= 0 ||
           batch_size(&session->batch) >= session->pace.batch_bytes;
}

int64_t pace_idle_wait_ms(struct session *session) {
    return until_commit_ms(session, idle_interval_ms(session));
}
