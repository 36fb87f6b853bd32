#include "api/lane.h"

#include <microhttpd.h>

#include "system/priority.h"

struct job {
    void (*answer)(void *argument);
    void *argument;
};

void lane_init(struct lane *lane, size_t width) {
    *lane = (struct lane){.width = width};
    monitor_init(&lane->monitor);
}

/* A thread cannot take its priority back, so the connection's own would stay slow. */
static void *run_job(void *argument) {
    const struct job *job = argument;
    priority_give_way();
    job->answer(job->argument);
    return NULL;
}

static bool await_turn(struct lane *lane) {
    monitor_enter(&lane->monitor);
    uint64_t ticket = lane->arrived;
    bool admitted = ticket < lane->finished + lane->width + LANE_WAITING_MAX;
    lane->arrived += admitted;
    while (admitted && ticket >= lane->finished + lane->width) monitor_wait(&lane->monitor);
    monitor_leave(&lane->monitor);
    return admitted;
}

void lane_run(struct lane *lane, struct http_request *request, void (*answer)(void *argument),
              void *argument) {
    if (!await_turn(lane)) {
        http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                         "too many slow questions of this kind are waiting");
        return;
    }
    pthread_join(thread_start(run_job, &(struct job){answer, argument}), NULL);
    monitor_enter(&lane->monitor);
    lane->finished++;
    monitor_wake(&lane->monitor);
    monitor_leave(&lane->monitor);
}
