/* Routed records travel through Kafka many to a record. */
#pragma once

#include "runtime/engine.h"

/* Empties each task's `routed` into records of the Bundle type, which keep their order. */
void bundles_pack(struct engine *engine, struct arena *arena, outgoing_list *out);
