#include "base/workers.h"

static void run_in_order(struct workers *self, size_t turns, workers_turn *turn, void *argument) {
    (void)self;
    for (size_t index = 0; index < turns; index++) turn(argument, index, 0);
}

struct workers workers_alone = {1, run_in_order};
