/* An instance's time in the group, from joining until it leaves or something fails.
 *
 * Outputs, routed records, changelog rows and input offsets go in one transaction. The tables are
 * written after it. Nothing is ever undone: after a failure the session is closed, and the next
 * one finds out from the changelogs what had committed. */
#pragma once

#include "cluster/changelogs.h"
#include "cluster/transaction.h"

/* --commit-ms, --max-rejected and --output-format. */
extern const struct option_spec session_options[];

/* An assigned partition of an input or routed topic. */
struct claim {
    struct place next;            /* what to read next */
    struct running_task *running; /* NULL while its tables are restored */
    int64_t sent_until;           /* all that our tasks have routed to it lies below this */
    uint64_t published_status;    /* a hash of the last record */
    bool has_gathered;            /* since the last commit was sent */
    uint64_t records_judged, rejected_before;
};

struct session {
    struct client *client;
    const char *instance, *address;
    struct engine engine;
    struct changelogs changelogs;
    VEC(struct claim) claims;
    struct transaction transaction;
    /* The next commit's: input still to be routed, and routed records that came through Kafka. */
    struct arena input, bundles;
    size_t input_bytes, bundle_bytes;
    size_t routed_bytes; /* what its earlier input has become */
    size_t gathered_records, batch_bytes;
    int64_t commit_ms, last_commit_ms, last_input_ms, assigned_ms, report_due_ms;
    double records_per_ms; /* lately */
    /* Something has happened since the last commit. */
    bool stirred;
    bool gathered_input, has_joined;
    bool batch_was_full; /* at the last commit */
};

/* Set `client`, `instance`, and the engine's topology, tables and workers. Whatever the outcome,
 * close the client and then the session. */
MUST_USE enum outcome session_open(struct session *session);
/* Takes in what has arrived, and ends the commit that the last step began. Then it begins a commit,
 * or does a slice of deferred work, or waits a little. */
MUST_USE enum outcome session_step(struct session *session);
/* Commits what has been taken in. */
MUST_USE enum outcome session_commit(struct session *session);
void session_close(struct session *session);

/* NULL if the partition is not ours. */
struct claim *session_claim(struct session *session, struct place place);
