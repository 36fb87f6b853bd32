/* How the instance stands, for the probes and for Prometheus. */
#pragma once

#include "runtime/engine.h"

struct vitals *vitals_open(void);
void vitals_close(struct vitals *vitals);

/* These three are for the thread that commits. */

void vitals_count_output(struct vitals *vitals, const struct topic *output);
/* `change` is the newest that the models have been given. */
void vitals_report(struct vitals *vitals, const struct health *health, const struct engine *engine,
                   uint64_t change);
/* The operators are closed: after a failure, or to take up a new setting. */
void vitals_interrupt(struct vitals *vitals, bool by_failure);

void vitals_count_posted(struct vitals *vitals, uint64_t events);
