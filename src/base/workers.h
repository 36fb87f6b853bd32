/* Threads as the core sees them: something that runs a loop's turns side by side. */
#pragma once

#include <stddef.h>

/* `worker` is below workers->count and differs between turns that run at the same time, so it can
 * pick scratch memory. */
typedef void workers_turn(void *argument, size_t index, size_t worker);

struct workers {
    size_t count;
    void (*run)(struct workers *self, size_t turns, workers_turn *turn, void *argument);
};

/* The calling thread alone. */
extern struct workers workers_alone;

/* Calls `turn` for each index below `turns`, and returns when all have ended. Not reentrant. */
static inline void workers_for(struct workers *workers, size_t turns, workers_turn *turn,
                               void *argument) {
    workers->run(workers, turns, turn, argument);
}
