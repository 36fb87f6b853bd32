/* An instance's time in the group, from joining until it leaves or something fails.
 *
 * Outputs, routed records, changelog rows and input offsets go in one transaction. The tables are
 * written after it. Nothing is ever undone: after a failure the session is closed, and the next
 * one finds out from the changelogs what had committed. */
#pragma once

#include "cluster/batch.h"
#include "cluster/changelogs.h"
#include "cluster/claims.h"
#include "cluster/pace.h"
#include "cluster/transaction.h"

/* --commit-ms, --max-rejected and --output-format. */
extern const struct option_spec session_options[];

struct session {
    struct client *client;
    const char *instance, *address;
    struct engine engine;
    struct changelogs changelogs;
    VEC(struct claim) claims;
    size_t last_found;
    struct transaction transaction;
    struct batch batch;
    struct pace pace;
    int64_t report_due_ms; /* of a restore's progress */
    bool has_joined;
    /* Something has happened since the last commit. */
    bool stirred;
};

/* Set `client`, `instance`, and the engine's topology, tables and workers. Whatever the outcome,
 * close the client and then the session. */
MUST_USE enum outcome session_open(struct session *session);
/* Takes in what has arrived, and ends the commit that the last step began. Then it begins a commit,
 * or does a slice of deferred work, or waits a little. */
MUST_USE enum outcome session_step(struct session *session);
/* Commits what has been taken in. */
MUST_USE enum outcome session_commit(struct session *session);
/* Commits only if a transaction is open. Call it before anything that may block. */
MUST_USE enum outcome session_close_transaction(struct session *session);
void session_close(struct session *session);

/* Reads the clock, for the engine too. */
static inline int64_t session_now_ms(struct session *session) {
    return session->engine.now_ms = session->client->calls->now_ms(session->client);
}

static inline const struct options *session_options_of(const struct session *session) {
    return session->engine.tables->state.options;
}
