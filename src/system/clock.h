#pragma once

#include <stdint.h>

/* Milliseconds since 1970. */
int64_t clock_wall_ms(void);
/* Seconds from an arbitrary start, never stepping back. */
double clock_steady_s(void);
/* Seconds of processor time that all threads have used. */
double clock_cpu_s(void);
