#include "kafka/policy.h"

#include "cluster/changelogs.h"

#define WEEK_MS "604800000"
#define FORTNIGHT_MS "1209600000"
_Static_assert(TOMBSTONE_LIFE_MS == 1209600000, "the changelogs' delete.retention.ms");

#define LARGE_RECORDS                                                                              \
    { "max.message.bytes", KAFKA_RECORD_BYTES_MAX, false }

static const struct kafka_property input[] = {LARGE_RECORDS, {0}};

/* kith deletes what it has read. Nothing else may. */
static const struct kafka_property routed[] = {
    {"cleanup.policy", "delete", true},
    {"retention.ms", "-1", true},
    {"retention.bytes", "-1", true},
    {"segment.bytes", "67108864", false},
    {"segment.ms", WEEK_MS, false},
    LARGE_RECORDS,
    {0},
};

/* Most rows of a backfill are replaced within minutes, so compacting them sooner only copies them.
 * The longest lag bounds how long an erased id outlives its tombstone. */
static const struct kafka_property changelog[] = {
    {"cleanup.policy", "compact", true},
    {"delete.retention.ms", FORTNIGHT_MS, true},
    {"min.compaction.lag.ms", "600000", false},
    {"max.compaction.lag.ms", WEEK_MS, false},
    {"segment.bytes", "67108864", false},
    LARGE_RECORDS,
    {0},
};

static const struct kafka_property latest[] = {
    {"cleanup.policy", "compact", false},
    {"max.compaction.lag.ms", WEEK_MS, false},
    {"segment.bytes", "67108864", false},
    LARGE_RECORDS,
    {0},
};

/* It stands in for the group's offsets once those expire. Small segments keep it quick to read. */
static const struct kafka_property status[] = {
    {"cleanup.policy", "compact", true},
    {"segment.bytes", "4194304", false},
    {0},
};

static const struct kafka_property week[] = {
    {"cleanup.policy", "delete", false},
    {"retention.ms", WEEK_MS, false},
    {"segment.ms", "86400000", false},
    LARGE_RECORDS,
    {0},
};

const struct kafka_property *policy_of(const struct topic *topic) {
    switch (topic->kind) {
    case TOPIC_INPUT: return input;
    case TOPIC_ROUTED: return routed;
    case TOPIC_LATEST: return topic == &status_topic ? status : latest;
    case TOPIC_LOG: return week;
    default: return changelog;
    }
}

bool policy_is_binding(const struct topic *topic) {
    return policy_of(topic)->fixed;
}
