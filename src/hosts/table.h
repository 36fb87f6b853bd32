/* The host graph as it is shared: the forests write it, and closeness reads it. */
#pragma once

#include "dataflow/topic.h"
#include "proto/host_graph.pb-c.h"

/* A row's key tells its message. Hashes are of the canonical host, with the state's seed. */
enum { CRAWLED_HOST_KEY_BYTES = 8, HOST_EDGE_KEY_BYTES = 16 };

extern const struct topic host_graph_table;
