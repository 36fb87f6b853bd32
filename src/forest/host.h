/* The nodes of the hosts' shelf. Their id tells what they are:
 *
 *     ID_HOST        text: the name        value: struct host, then packed counts
 *     ID_ACTIVITY    text: the name        value: packed hours
 *
 * A host's node is never dropped, so that only the first letter to it needs its name. */
#pragma once

#include "forest/counters.h"
#include "forest/tally.h"
#include "forest/traps.h"

enum { ID_HOST = 0, ID_ACTIVITY = 1 };

extern const struct node_type host_type;

/* Adds a host's measures to `measures`: its counts, with the random pairs turned into expected
 * links, and the host itself counted. Takes an ID_HOST node. */
void host_add_measures(const struct node *node, struct counts *measures, int sign);
