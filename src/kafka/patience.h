/* Some of librdkafka's calls can block for ever when a coordinator goes down or a rebalance crosses
 * them, and nothing interrupts them. Those get a thread that we can walk away from. */
#pragma once

#include <stdbool.h>

/* Returns whether `call` ended in time. If not, it keeps `argument`, and should it ever end,
 * `clean_up` is called with that. */
bool call_with_patience(void (*call)(void *argument), void (*clean_up)(void *argument),
                        void *argument, int patience_ms);
