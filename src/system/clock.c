#include "system/clock.h"

#include <time.h>

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int64_t clock_wall_ms(void) {
    return (int64_t)(seconds_on(CLOCK_REALTIME) * 1000);
}

double clock_steady_s(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double clock_cpu_s(void) {
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}
