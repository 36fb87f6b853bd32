/* Holds everything that the forests derive against a plain recount of their facts. */
#pragma once

#include "dataflow/state.h"

/* True if nothing differs. Adds lines for the user to `report` either way. It needs every
 * partition, a settled state, and about 100 bytes of memory for each URL and 12 for each link. */
bool forest_verify(struct state *state, struct buffer *report);
