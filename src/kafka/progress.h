/* How far a deployment has come, from its status topic and the ends of its other topics. */
#pragma once

#include "kafka/deployment.h"
#include "kafka/follower.h"

struct progress {
    struct deployment *deployment;
    struct places read;
    /* The newest record of each partition of each consumed topic. */
    VEC(struct progress_entry) entries;
    struct arena arena;
};

/* Zeroed but for its deployment, a progress has read nothing. */
MUST_USE bool progress_read(struct progress *progress, struct error *error);
/* NULL if the partition has never reported, or reported on a topic that has been recreated. */
const Kith__Status *progress_status(const struct progress *progress, struct place place);
/* Reads on, and sums it up. The summary lasts until the next call. */
Kith__Summary *progress_summarise(struct progress *progress, struct error *error);
void progress_close(struct progress *progress);
