#include "system/monitor.h"

#include "base/check.h"

void monitor_init(struct monitor *monitor) {
    *monitor = (struct monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

struct timespec monitor_deadline(long from_now_ms) {
    enum { NS_PER_S = 1000000000 };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long nanoseconds = now.tv_nsec + from_now_ms * 1000000;
    return (struct timespec){now.tv_sec + nanoseconds / NS_PER_S, nanoseconds % NS_PER_S};
}

bool monitor_wait_until(struct monitor *monitor, struct timespec deadline) {
    return pthread_cond_clockwait(&monitor->changed, &monitor->lock, CLOCK_MONOTONIC, &deadline) ==
           0;
}

pthread_t thread_start(void *(*run)(void *argument), void *argument) {
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run, argument);
    INVARIANT(!failure);
    return thread;
}
