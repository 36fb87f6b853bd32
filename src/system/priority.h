/* Hints to Linux's scheduler, for the calling thread and those that it starts from then on. A
 * system that refuses one is only slower to answer. */
#pragma once

#include <stddef.h>

/* For short jobs that someone waits for: when they wake, others are interrupted. */
void priority_favour_latency(void);
/* For long jobs. They never interrupt others, and get a tenth of the usual share of a busy core. */
void priority_give_way(void);

/* Linux notices only at its next tick, up to 4 ms later, that a slice has ended, and the server's
 * clients on this machine would wait that long. So long loops call this every 100 us or so. */
void priority_offer_core(void);

/* For loops whose steps take a microsecond or two. */
static inline void priority_offer_core_at(size_t step) {
    if (step % 64 == 63) priority_offer_core();
}
