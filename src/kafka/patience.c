#include "kafka/patience.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "system/monitor.h"

struct errand {
    void (*call)(void *argument), (*clean_up)(void *argument);
    void *argument;
    /* Set by the first to be done: the call, or the one who waits for it. The other frees this. */
    atomic_bool one_is_done;
};

static void *run(void *argument) {
    struct errand *errand = argument;
    errand->call(errand->argument);
    if (!atomic_exchange(&errand->one_is_done, true)) return NULL;
    errand->clean_up(errand->argument);
    free(errand);
    return NULL;
}

bool call_with_patience(void (*call)(void *argument), void (*clean_up)(void *argument),
                        void *argument, int patience_ms) {
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){call, clean_up, .argument = argument};
    struct timespec deadline = monitor_deadline(patience_ms);
    pthread_t thread = thread_start(run, errand);
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) {
        if (!atomic_exchange(&errand->one_is_done, true)) {
            pthread_detach(thread);
            return false;
        }
        pthread_join(thread, NULL);
    }
    free(errand);
    return true;
}
