/* Hints to Linux's scheduler, for the calling thread and those that it starts from then on. A
 * system that refuses one is only slower to answer. */
#pragma once

/* For short jobs that someone waits for: when they wake, others are interrupted. */
void priority_favour_latency(void);
/* For long jobs. They never interrupt others, and get a tenth of the usual share of a busy core. */
void priority_give_way(void);
