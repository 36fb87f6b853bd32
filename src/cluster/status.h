/* The records of the status topic, from which anyone can tell whether the job has settled. */
#pragma once

#include "cluster/session.h"

/* Makes the claim's record for this commit, unless it would only repeat the last one. */
bool status_if_changed(struct session *session, struct claim *claim, struct outgoing *record);
