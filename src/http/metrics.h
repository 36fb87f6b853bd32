/* Prometheus's text format, and what the server counts of each route. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Starts a family, whose samples must follow at once. */
void metric_family(struct buffer *out, const char *name, const char *type, const char *help);
/* A family with one sample and no labels. It is a counter if its name ends in _total. */
void metric_single(struct buffer *out, const char *name, const char *help, double value);

enum { STATUS_CLASSES = 4, LATENCY_BUCKETS = 10 };

struct route_counts {
    _Atomic uint64_t by_status_class[STATUS_CLASSES]; /* 2xx to 5xx */
    _Atomic uint64_t by_latency[LATENCY_BUCKETS + 1];
    _Atomic uint64_t total_ns;
    atomic_bool asked;
};

void route_counts_add(struct route_counts *counts, unsigned status, double seconds);
/* Samples of a counter and of a histogram. A route that nobody has asked for has none. */
void route_counts_write_statuses(const struct route_counts *counts, const char *name,
                                 const char *route, struct buffer *out);
void route_counts_write_latency(const struct route_counts *counts, const char *name,
                                const char *route, struct buffer *out);
