/* What happens on a connection: libmicrohttpd's callbacks. Only http/server.c uses it. */
#pragma once

#include <microhttpd.h>

#include "http/guard.h"
#include "http/metrics.h"
#include "http/server.h"

struct served_route {
    struct http_route route;
    struct route_counts counts;
};

struct site {
    struct guard guard;
    VEC(struct served_route) routes;
    struct route_counts unrouted;
    struct watchdog *watchdog;
    double timeout_s;
    _Atomic size_t held_bytes;
};

/* The first argument of each is the site. */
void exchange_on_connection(void *argument, struct MHD_Connection *connection, void **context,
                            enum MHD_ConnectionNotificationCode code);
enum MHD_Result exchange_on_request(void *argument, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *upload, size_t *upload_size, void **context);
void exchange_on_end(void *argument, struct MHD_Connection *connection, void **context,
                     enum MHD_RequestTerminationCode code);
