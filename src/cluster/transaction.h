/* The one commit point on Kafka. */
#pragma once

#include "cluster/session.h"

/* Commits all that the tasks have sent and staged, with their offsets and status records, and then
 * stores the rows. If none of that has changed, there is no transaction. `*was_busy` says that a
 * status is marked as writing, which only another commit takes back. */
MUST_USE enum outcome transaction_commit(struct session *session, bool *was_busy);
