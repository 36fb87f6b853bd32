#include "hosts/table.h"

const struct topic host_graph_table = {.name = "host-graph", .kind = TOPIC_SHARED};
