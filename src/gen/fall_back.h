/* A standing root's solve of its whole part, a pass at a time. */
#pragma once

#include "gen/standing_state.h"

/* The solve works on a copy of the part, so the graph may go on changing meanwhile. It makes
 * its own if `rows` is NULL. */
void fall_back_start(struct standing *self, const struct rows *rows, uint32_t root_row);
void fall_back_drop(struct standing *self);
/* Does a pass. After the last, the phase is LOCAL again. */
void fall_back_advance(struct standing *self);
