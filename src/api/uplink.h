/* A connection to the deployment beside the instance's own, made when it is first needed. */
#pragma once

#include "kafka/deployment.h"

struct uplink {
    const struct topology *topology;
    const struct options *options;
    struct kafka kafka;
    struct deployment deployment;
    bool connected;
};

/* Does nothing if it is connected. */
MUST_USE bool uplink_connect(struct uplink *uplink, struct error *error);
void uplink_drop(struct uplink *uplink);
