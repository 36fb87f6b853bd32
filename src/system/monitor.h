/* A lock with one condition, for threads that hand work to each other. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* It holds no resources, so nothing ends it. */
void monitor_init(struct monitor *monitor);

static inline void monitor_enter(struct monitor *monitor) {
    pthread_mutex_lock(&monitor->lock);
}

static inline void monitor_leave(struct monitor *monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

/* Wakes all who wait. */
static inline void monitor_wake(struct monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

/* Both waits may end for no reason, so call them in a loop, inside the monitor. */
static inline void monitor_wait(struct monitor *monitor) {
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

struct timespec monitor_deadline(long from_now_ms);
/* False once the deadline has passed. */
bool monitor_wait_until(struct monitor *monitor, struct timespec deadline);

/* Without the resources for a thread, the process ends. */
pthread_t thread_start(void *(*run)(void *argument), void *argument);
