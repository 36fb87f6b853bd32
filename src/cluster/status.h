/* The records of the status topic, from which anyone can tell whether the job has settled. */
#pragma once

#include "cluster/session.h"

/* Whether the task has a part in this commit that the ends of the routed topics do not show. */
static inline bool status_is_writing(const struct running_task *running) {
    return running->prepared.staged.count || running->has_sent;
}

/* Makes the claim's record for this commit, unless it would only repeat the last one. */
bool status_if_changed(struct session *session, struct claim *claim, struct outgoing *record);
