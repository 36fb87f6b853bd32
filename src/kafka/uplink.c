#include "kafka/uplink.h"

bool uplink_connect(struct uplink *uplink, struct error *error) {
    if (uplink->connected) return true;
    uplink->connected =
        kafka_connect(&uplink->kafka, uplink->options, error) &&
        deployment_open(&uplink->deployment, &uplink->kafka, uplink->topology, error);
    if (!uplink->connected) uplink_drop(uplink);
    return uplink->connected;
}

void uplink_drop(struct uplink *uplink) {
    deployment_close(&uplink->deployment);
    kafka_close(&uplink->kafka);
    uplink->connected = false;
}
