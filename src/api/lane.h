/* A lane for slow questions of one kind, so that they hold up no others. Only so many are answered
 * at once, on threads that give way to the server's, and only so many may keep a connection busy
 * by waiting. */
#pragma once

#include "http/request.h"
#include "system/monitor.h"

enum { LANE_WAITING_MAX = 16 };

struct lane {
    struct monitor monitor;
    size_t width;
    /* Questions start in the order of their arrival. */
    uint64_t arrived, finished;
};

void lane_init(struct lane *lane, size_t width);
/* Returns once `answer` has. If too many wait already, it answers 503 instead. */
void lane_run(struct lane *lane, struct http_request *request, void (*answer)(void *argument),
              void *argument);
