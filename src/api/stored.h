/* The instance's state directory, for the server's threads. */
#pragma once

#include "events/check.h"
#include "http/request.h"
#include "runtime/snapshot.h"

struct stored *stored_open(void);
void stored_close(struct stored *stored);

/* From the thread that commits. The end waits for the readers. */
void stored_begin(struct stored *stored, struct tables *tables);
void stored_end(struct stored *stored);

/* The state as last committed, which later commits leave as it is. Without tables for more than a
 * moment, it answers 503 and fails. */
MUST_USE bool stored_enter(struct stored *stored, struct snapshot *snapshot,
                           struct http_request *request);
void stored_leave(struct stored *stored, struct snapshot *snapshot);

/* Waits a moment for an instance that is starting. Returns whether it has begun. */
MUST_USE bool stored_await(struct stored *stored);
/* What events must meet, by the settings last seen. It fails if none have been. */
MUST_USE bool stored_rules(struct stored *stored, struct event_rules *rules);
