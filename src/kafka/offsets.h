/* Where to go on reading a partition that the group has assigned to us. */
#pragma once

#include "kafka/deployment.h"

/* Sets each offset to the committed one, once its last owner's transaction has ended. Fails if
 * records after it are gone, unless --accept-loss names the topic. */
MUST_USE bool offsets_find(struct deployment *deployment, rd_kafka_t *consumer,
                           struct place *places, size_t count, struct error *error);

/* The places, each marked with its topic's id. The caller destroys the list. */
rd_kafka_topic_partition_list_t *offsets_to_commit(const struct deployment *deployment,
                                                   const struct place *places, size_t count);
