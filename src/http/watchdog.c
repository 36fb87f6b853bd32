#include "http/watchdog.h"

#include <math.h>
#include <sys/socket.h>

#include "base/map.h"
#include "base/memory.h"
#include "system/clock.h"
#include "system/monitor.h"

enum { ROUND_MS = 250 };

struct watchdog {
    pthread_t thread;
    struct monitor monitor;
    struct map watch_by_socket;
    uint64_t cut_off;
    bool closing;
};

static void *patrol(void *argument) {
    struct watchdog *watchdog = argument;
    monitor_enter(&watchdog->monitor);
    while (!watchdog->closing) {
        double now_s = clock_steady_s();
        MAP_EACH (slot, &watchdog->watch_by_socket) {
            struct watch *watch = slot->value.pointer;
            if (watch->deadline_s > now_s) continue;
            watch->deadline_s = INFINITY;
            shutdown(watch->socket, SHUT_RDWR);
            watchdog->cut_off++;
        }
        monitor_wait_until(&watchdog->monitor, monitor_deadline(ROUND_MS));
    }
    monitor_leave(&watchdog->monitor);
    return NULL;
}

struct watchdog *watchdog_open(void) {
    struct watchdog *watchdog = NEW(struct watchdog);
    monitor_init(&watchdog->monitor);
    watchdog->thread = thread_start(patrol, watchdog);
    return watchdog;
}

void watchdog_close(struct watchdog *watchdog) {
    monitor_enter(&watchdog->monitor);
    watchdog->closing = true;
    monitor_wake(&watchdog->monitor);
    monitor_leave(&watchdog->monitor);
    pthread_join(watchdog->thread, NULL);
    map_free(&watchdog->watch_by_socket);
    free(watchdog);
}

void watchdog_add(struct watchdog *watchdog, struct watch *watch) {
    monitor_enter(&watchdog->monitor);
    map_put(&watchdog->watch_by_socket, (uint64_t)watch->socket)->pointer = watch;
    monitor_leave(&watchdog->monitor);
}

void watchdog_remove(struct watchdog *watchdog, const struct watch *watch) {
    monitor_enter(&watchdog->monitor);
    map_remove(&watchdog->watch_by_socket, (uint64_t)watch->socket);
    monitor_leave(&watchdog->monitor);
}

struct watchdog_counts watchdog_counts(struct watchdog *watchdog) {
    monitor_enter(&watchdog->monitor);
    struct watchdog_counts counts = {watchdog->watch_by_socket.count, watchdog->cut_off};
    monitor_leave(&watchdog->monitor);
    return counts;
}
