/* Cuts off slow clients. libmicrohttpd's own timeout starts again with every byte, so a client that
 * trickles could keep its connection for ever. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct watch {
    int socket;
    /* On the steady clock. Any thread may move it. */
    _Atomic double deadline_s;
};

struct watchdog *watchdog_open(void);
void watchdog_close(struct watchdog *watchdog);

/* The socket is shut down once the deadline has passed. Remove the watch before closing it. */
void watchdog_add(struct watchdog *watchdog, struct watch *watch);
void watchdog_remove(struct watchdog *watchdog, const struct watch *watch);

struct watchdog_counts {
    uint64_t watched, cut_off;
};

struct watchdog_counts watchdog_counts(struct watchdog *watchdog);
