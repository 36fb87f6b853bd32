#include "kafka/patience.h"

#include "base/memory.h"
#include "system/monitor.h"

struct errand {
    void (*call)(void *argument), (*clean_up)(void *argument);
    void *argument;
    struct monitor monitor;
    bool done, abandoned;
};

static void *run(void *argument) {
    struct errand *errand = argument;
    errand->call(errand->argument);
    monitor_enter(&errand->monitor);
    errand->done = true;
    monitor_wake(&errand->monitor);
    bool abandoned = errand->abandoned;
    monitor_leave(&errand->monitor);
    if (!abandoned) return NULL;
    errand->clean_up(errand->argument);
    free(errand);
    return NULL;
}

bool call_with_patience(void (*call)(void *argument), void (*clean_up)(void *argument),
                        void *argument, int patience_ms) {
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){call, clean_up, .argument = argument};
    monitor_init(&errand->monitor);
    struct timespec deadline = monitor_deadline(patience_ms);
    pthread_t thread = thread_start(run, errand);
    monitor_enter(&errand->monitor);
    while (!errand->done && monitor_wait_until(&errand->monitor, deadline)) continue;
    bool abandoned = errand->abandoned = !errand->done;
    monitor_leave(&errand->monitor);
    if (abandoned) {
        pthread_detach(thread);
        return false;
    }
    pthread_join(thread, NULL);
    free(errand);
    return true;
}
