/* An instance on Kafka: one session after another, until it is told to stop or a person must act.
 */
#pragma once

#include <stdatomic.h>

#include "base/workers.h"
#include "runtime/observer.h"
#include "runtime/topology.h"

struct service_config {
    const struct topology *topology;
    /* Those of the topology, the connection, the deployment and the session. */
    struct options *options;
    const char *folder;
    struct workers *workers;
    /* When this turns true, the instance commits and leaves the group. */
    const atomic_bool *stop;
    const struct observer *observer; /* optional */
    /* Optional: where other instances reach this one's API. It goes in the status records. */
    const char *address;
};

MUST_USE bool service_run(const struct service_config *config, struct error *error);
