#include "http/metrics.h"

#include <inttypes.h>

#include "base/ascii.h"

static const double bucket_ends_s[LATENCY_BUCKETS] = {0.0001, 0.00025, 0.001, 0.0025, 0.01,
                                                      0.025,  0.1,     0.25,  1,      5};

void metric_family(struct buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metric_single(struct buffer *out, const char *name, const char *help, double value) {
    metric_family(out, name, ascii_ends_with(bytes_of(name), "_total") ? "counter" : "gauge", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

void route_counts_add(struct route_counts *counts, unsigned status, double seconds) {
    INVARIANT(status >= 200 && status < 600);
    size_t bucket = 0;
    while (bucket < LATENCY_BUCKETS && seconds > bucket_ends_s[bucket]) bucket++;
    counts->by_status_class[status / 100 - 2]++;
    counts->by_latency[bucket]++;
    if (!counts->asked) counts->asked = true;
    counts->total_ns += (uint64_t)(seconds * 1e9);
}

void route_counts_write_statuses(const struct route_counts *counts, const char *name,
                                 const char *route, struct buffer *out) {
    for (int i = 0; counts->asked && i < STATUS_CLASSES; i++)
        buffer_printf(out, "%s{route=\"%s\",code=\"%dxx\"} %" PRIu64 "\n", name, route, i + 2,
                      counts->by_status_class[i]);
}

void route_counts_write_latency(const struct route_counts *counts, const char *name,
                                const char *route, struct buffer *out) {
    if (!counts->asked) return;
    uint64_t total = 0;
    for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
        total += counts->by_latency[i];
        buffer_printf(out, "%s_bucket{route=\"%s\",le=\"%g\"} %" PRIu64 "\n", name, route,
                      bucket_ends_s[i], total);
    }
    total += counts->by_latency[LATENCY_BUCKETS];
    buffer_printf(out, "%s_bucket{route=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", name, route, total);
    buffer_printf(out, "%s_sum{route=\"%s\"} %.9f\n", name, route, (double)counts->total_ns / 1e9);
    buffer_printf(out, "%s_count{route=\"%s\"} %" PRIu64 "\n", name, route, total);
}
