/* The streams and tables that join operators. A topic is known by its address. */
#pragma once

#include "base/message.h"

enum topic_kind {
    TOPIC_INPUT,  /* written by users, with any keys and partitions */
    TOPIC_ROUTED, /* between operators, partitioned by key; exactly once, in each sender's order */
    TOPIC_STATE,  /* a table whose partitions each belong to one task, and its changelog */
    TOPIC_SHARED, /* the same, but every instance reads all partitions into its views */
    TOPIC_LATEST, /* an output that keeps the newest value under each key */
    TOPIC_LOG,    /* an output that keeps seven days */
};

struct topic {
    const char *name; /* without the prefix */
    enum topic_kind kind;
    /* Of inputs and outputs. */
    const ProtobufCMessageDescriptor *message;
    /* It has one partition, not --partitions. Users may give inputs and outputs more. */
    bool single;
    /* Its values are hashes or compressed, so the bus need not compress them. */
    bool dense;
    /* An input is left unread until this option has a value. */
    const char *needs_option;
};

static inline bool topic_is_table(const struct topic *topic) {
    return topic->kind == TOPIC_STATE || topic->kind == TOPIC_SHARED;
}

static inline bool topic_is_output(const struct topic *topic) {
    return topic->kind == TOPIC_LATEST || topic->kind == TOPIC_LOG;
}

/* In a key-value pair, data == NULL is a tombstone: the key is deleted. */
#define TOMBSTONE ((struct bytes){0})

/* Whether a NULL-terminated list, which may itself be NULL, holds the topic. */
bool topics_include(const struct topic *const *topics, const struct topic *topic);

/* What the runtime publishes for every topology. */
extern const struct topic rejected_topic, status_topic;
