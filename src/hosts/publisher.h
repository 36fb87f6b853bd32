/* Keeps one seed's records on the closeness topic in step with its GENs. */
#pragma once

#include "hosts/view.h"

/* Zeroed but for the first three, it has published nothing and is not watching. */
struct publisher {
    struct task *task;
    struct host_view *view;
    uint32_t seed;

    struct watch *watch;
    double tolerance;
    VEC(struct published) published; /* by node */
    size_t unchecked;                /* the nodes below this may have records that must go */
};

/* Notes a record that an earlier run left on the topic. It will be written again, or deleted. */
void publisher_recall(struct publisher *publisher, uint32_t node);
void publisher_start(struct publisher *publisher, double tolerance);
/* Its records are then deleted, which is backlog. */
void publisher_stop(struct publisher *publisher);

size_t publisher_backlog(const struct publisher *publisher);
/* Looks at up to `hosts` hosts, and returns how many. */
size_t publisher_work(struct publisher *publisher, size_t hosts);
void publisher_free(struct publisher *publisher);
