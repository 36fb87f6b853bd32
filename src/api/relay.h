/* The thread that takes posted events to Kafka's input topics. */
#pragma once

#include "api/postbox.h"
#include "runtime/topology.h"

/* The arguments are borrowed. */
struct relay *relay_start(struct postbox *box, const struct topology *topology,
                          const struct options *options);
/* Shut the postbox first. */
void relay_stop(struct relay *relay);
