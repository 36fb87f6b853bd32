/* A connection to Kafka and the deployment on it, made when it is first needed. */
#pragma once

#include "kafka/deployment.h"

struct uplink {
    const struct topology *topology;
    const struct options *options;
    struct kafka kafka;
    struct deployment deployment;
    bool connected;
};

/* Does nothing if it is connected. A failure leaves nothing to drop. */
MUST_USE bool uplink_connect(struct uplink *uplink, struct error *error);
void uplink_drop(struct uplink *uplink);
