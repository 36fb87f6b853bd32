/* Questions and orders to the cluster, each waiting for its answer. */
#pragma once

#include "kafka/connection.h"

/* A topic as Kafka has it. */
struct remote_topic {
    const struct topic *topic;
    struct topic_name name;
    uint32_t partitions; /* 0 if it does not exist */
    char id[32];
    bool readable, writable, deletable;
};

struct remote_topics {
    VEC(struct remote_topic) all;
};

void admin_add_topic(const struct kafka *kafka, struct remote_topics *topics,
                     const struct topic *topic);
struct remote_topic *admin_find_topic(const struct remote_topics *topics,
                                      const struct topic *topic);

/* Fills in what Kafka has. */
MUST_USE bool admin_describe(struct kafka *kafka, struct remote_topics *topics,
                             struct error *error);
/* Creates those that do not exist, with the broker's replication default, and describes all. */
MUST_USE bool admin_create(struct kafka *kafka, struct remote_topics *topics,
                           uint32_t (*partitions_of)(void *argument, const struct topic *topic),
                           void *argument, struct error *error);
/* Asks whether the cluster would create the topic. */
MUST_USE bool admin_may_create(struct kafka *kafka, const struct remote_topic *remote,
                               struct error *error);
/* Fails if a topic's retention or cleanup policy would lose kith's own records. */
MUST_USE bool admin_check_policies(struct kafka *kafka, const struct remote_topics *topics,
                                   struct error *error);
/* Deletes the topics that exist, and then the consumer group, which must have no members. */
MUST_USE bool admin_delete(struct kafka *kafka, const struct remote_topics *topics,
                           struct error *error);

struct group_facts {
    size_t members;
    bool joinable;
    /* No rebalance is under way, and the members have this many partitions between them. */
    bool stable;
    size_t assigned;
};

/* Each call connects anew, so it is not for polling. */
MUST_USE bool admin_describe_group(struct kafka *kafka, struct group_facts *facts,
                                   struct error *error);
/* The same in one attempt. */
MUST_USE bool admin_describe_live_group(struct kafka *kafka, struct group_facts *facts,
                                        struct error *error);

enum partition_edge {
    EDGE_FIRST,  /* the oldest offset that is kept */
    EDGE_STABLE, /* the first offset of an open transaction, or else the end */
    EDGE_END,    /* the high watermark */
};

/* Sets each place's offset. */
MUST_USE bool admin_find_edges(struct kafka *kafka, enum partition_edge edge, struct place *places,
                               size_t count, struct error *error);

/* The caller destroys the list. */
rd_kafka_topic_partition_list_t *kafka_partition_list(const struct kafka *kafka,
                                                      const struct place *places, size_t count);
