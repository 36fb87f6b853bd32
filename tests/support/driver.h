/* Runs operators with partitions, commits and crashes, but with no broker, threads or clock. It
 * keeps every committed output. Any failure fails the test. */
#pragma once

#include "embedded/bus.h"

#define DRIVER_NOW_MS INT64_C(1800000000000)

struct driver {
    struct embedded *bus;
    struct state *state;
    VEC(struct outgoing) outputs; /* in the order committed */

    struct topology topology;
    struct options options;
    struct embedded_config config;
    VEC(const struct topic *) wanted;
    struct arena arena;
};

/* `settings` reads "partitions=3 scale=1:5". NULL for `operators` means all of kith's. */
struct driver *driver_open(const struct operator_type *const *operators, const char *settings);
void driver_close(struct driver *driver);

/* To the input topic that takes this message. */
void driver_send(struct driver *driver, const ProtobufCMessage *event);
void driver_send_bytes(struct driver *driver, const struct topic *input, struct bytes value);
void driver_commit(struct driver *driver);
/* The same in two halves, between which the tasks' `prepared` can be read. It keeps no outputs. */
void driver_begin_commit(struct driver *driver);
void driver_end_commit(struct driver *driver);
void driver_settle(struct driver *driver);
/* Loses all that is not committed, and starts again. */
void driver_crash(struct driver *driver);

/* The newest output under a key. NULL if there is none, or it is a tombstone. */
void *driver_latest(struct driver *driver, const struct topic *output, struct bytes key);
size_t driver_count(const struct driver *driver, const struct topic *output);
