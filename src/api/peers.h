/* Gets an answer from the instance that owns it. The owners' addresses come from their status
 * records, and from nowhere else. */
#pragma once

#include "http/request.h"
#include "runtime/topology.h"

/* The arguments are borrowed. Kafka is not asked until a request needs it. */
struct peers *peers_open(const struct topology *topology, const struct options *options);
void peers_close(struct peers *peers);

/* Answers the request, with the reply of this partition's owner or with why there is none. */
void peers_ask(struct peers *peers, struct http_request *request, const struct topic *table,
               uint32_t partition, const char *token);
