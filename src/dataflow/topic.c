#include "dataflow/topic.h"

#include "proto/runtime.pb-c.h"

const struct topic rejected_topic = {
    .name = "rejected", .kind = TOPIC_LOG, .message = &kith__rejected__descriptor, .single = true};
const struct topic status_topic = {
    .name = "status", .kind = TOPIC_LATEST, .message = &kith__status__descriptor, .single = true};

bool topics_include(const struct topic *const *topics, const struct topic *topic) {
    for (; topics && *topics; topics++)
        if (*topics == topic) return true;
    return false;
}
