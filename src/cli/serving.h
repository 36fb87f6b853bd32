/* What --listen adds to `kith run`: the server, with the API and the dashboard on it. */
#pragma once

#include "api/api.h"
#include "cli/command.h"
#include "dashboard/watch.h"

struct serving {
    struct http_server *server;
    struct api *api;
    struct board *board;
    struct watch *watch; /* on Kafka */
    /* For the bus. */
    struct observer observer;
};

/* Starts to answer at once, so that probes can tell a long restore from a dead process. The
 * serving must stay where it is. Close it whether or not it opens. */
MUST_USE bool serving_open(struct serving *serving, const struct invocation *call,
                           struct error *error);
/* Takes no more requests, and waits for those under way. */
void serving_stop(struct serving *serving);
/* After the bus. */
void serving_close(struct serving *serving);
