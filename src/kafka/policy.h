/* How Kafka should keep each kind of topic. */
#pragma once

#include "kafka/connection.h"

/* The topic's configuration at creation, ending with {0}. Fixed entries are checked at each start.
 */
const struct kafka_property *policy_of(const struct topic *topic);
bool policy_is_binding(const struct topic *topic);
