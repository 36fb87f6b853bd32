/* Worker threads. */
#pragma once

#include "base/options.h"
#include "base/workers.h"

/* --threads */
extern const struct option_spec pool_options[];

/* The caller of workers_for() counts as one of `count`. 0 means one for each usable core. */
struct workers *pool_open(size_t count);
void pool_close(struct workers *workers);
