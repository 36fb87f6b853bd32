/* A session's client on real Kafka: a group consumer, a follower and a transactional producer. */
#pragma once

#include "kafka/deployment.h"

/* `instance` names both the group member and the transactional id, so that a restart takes over
 * from its former self at once. NULL on failure, with deployment->kafka->failure set. */
struct client *member_open(struct deployment *deployment, const char *instance,
                           struct error *error);
/* Without `leave`, the group keeps our partitions for us until its timeout. */
void member_close(struct client *client, bool leave);
