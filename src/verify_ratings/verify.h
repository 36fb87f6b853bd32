/* Holds all that the recommender derives against a plain recomputation from the stored facts. */
#pragma once

#include "dataflow/state.h"

/* True if nothing differs beyond its tolerance. Adds lines for the user to `report` either way. It
 * needs every partition, a settled state, and about 100 bytes of memory for each rating. */
bool ratings_verify(struct state *state, struct buffer *report);
