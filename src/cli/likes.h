/* Lists are ranked by likes, so a scale that leaves none spoils them all without any other sign. */
#pragma once

#include "dataflow/state.h"
#include "events/scale.h"

/* Logs a warning, with the cure, unless the highest of the ratings `seen` is a like. */
void likes_check(const struct options *options, struct scale scale, struct scale seen);
/* The same for a state's ratings, which it reads only as far as the first like. */
void likes_check_state(struct state *state);
