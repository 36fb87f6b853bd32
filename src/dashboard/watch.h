/* Feeds a board from a deployment's output topics, on a thread and a connection of its own. It
 * outlasts broker outages and `kith reset`, and tells the board of them. */
#pragma once

#include "dashboard/board.h"

struct watch;

/* The options are copied. With `on_demand`, nothing is read until the page is first opened, so an
 * instance that nobody looks at pays nothing. */
struct watch *watch_start(struct board *board, const struct topology *topology,
                          const struct options *options, bool on_demand);
void watch_stop(struct watch *watch);
