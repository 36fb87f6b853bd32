/* Kafka as a session sees it, in memory and in virtual time: logs with transactions, markers and
 * compaction, and one consumer group that fences those it has dropped. */
#pragma once

#include "cluster/client.h"
#include "runtime/topology.h"

enum sim_fate { SIM_OPEN, SIM_COMMITTED, SIM_ABORTED };

struct sim_entry {
    struct bytes key, value;
    size_t transaction; /* 0 for a record written outside any */
    bool hidden;        /* a marker, or compacted away */
};

struct sim_log {
    const struct topic *topic;
    uint32_t partition;
    VEC(struct sim_entry) entries;
    /* For a topic that the group reads. */
    struct sim_client *holder;
    int64_t committed_offset, pending_offset;
    size_t pending_transaction;
};

struct sim_transaction {
    enum sim_fate fate;
    int instance;
    int64_t began_ms;
};

struct sim_cluster {
    int64_t now_ms;
    VEC(struct sim_log) logs;
    VEC(struct sim_transaction) transactions;
    VEC(struct sim_client *) members;
    struct arena arena;
    /* Asked at each step of a commit or restore. Returning true makes that step fail. */
    bool (*fails)(void *argument, int instance, const char *step);
    void *argument;
    /* A fault that the checks must notice: offsets commit even if their transaction does not. */
    bool offsets_outside_transactions;
};

void sim_cluster_open(struct sim_cluster *cluster, const struct topology *topology,
                      uint32_t partitions);
void sim_cluster_close(struct sim_cluster *cluster);
struct sim_log *sim_log_of(struct sim_cluster *cluster, const struct topic *topic,
                           uint32_t partition);
void sim_append(struct sim_cluster *cluster, const struct outgoing *record, size_t transaction);
bool sim_is_visible(const struct sim_cluster *cluster, const struct sim_entry *entry);
/* Moves the clock, which aborts the transactions that have timed out. */
void sim_pass_time(struct sim_cluster *cluster, int64_t duration_ms);
/* Drops each changelog record that a newer committed one replaces. */
void sim_compact(struct sim_cluster *cluster);

/* Joins the group, and aborts the open transaction of the same instance. */
struct client *sim_client_open(struct sim_cluster *cluster, int instance);
/* The group gives its partitions away, and the client is not told until it next polls. */
void sim_client_evict(struct client *client);
/* Leaves its transaction open, as a crash would. */
void sim_client_close(struct client *client);
