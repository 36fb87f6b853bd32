/* What one prefix holds on a cluster: its topics, and the settings that all instances share. */
#pragma once

#include "kafka/admin.h"
#include "runtime/tables.h"
#include "runtime/topology.h"

/* --accept-loss */
extern const struct option_spec deployment_options[];

extern const struct topic settings_topic;
/* It stays empty. The group shares out only its partitions, and whoever has slot p takes partition
 * p of every topic. Left to share out all topics, the assignor evens out just the total, and can
 * give one instance every forest. */
extern const struct topic slots_topic;

struct deployment {
    struct kafka *kafka;
    const struct topology *topology;
    /* The topology's, then the slots and the settings. */
    struct remote_topics topics;
    /* NULL until an instance has run. */
    Kith__Settings *settings;
    struct place settings_read;
    struct arena arena;
};

/* Looks, and changes nothing. Close it whether or not it opens. */
MUST_USE bool deployment_open(struct deployment *deployment, struct kafka *kafka,
                              const struct topology *topology, struct error *error);
void deployment_close(struct deployment *deployment);

/* Looks again. */
MUST_USE bool deployment_refresh(struct deployment *deployment, struct error *error);
/* Creates this one topic if it is missing, for a producer that comes before any instance. */
MUST_USE bool deployment_need_topic(struct deployment *deployment, const struct topic *topic,
                                    struct error *error);

/* Fails if a topic was deleted or recreated, or has the wrong partitions or policy. `options`, if
 * given, may accept some losses. */
MUST_USE bool deployment_check(struct deployment *deployment, const struct options *options,
                               struct error *error);

/* Makes it ready for an instance with this state directory: agrees on the settings, which the
 * options then have, and creates what is missing. */
MUST_USE bool deployment_join(struct deployment *deployment, struct tables *tables,
                              struct options *options, struct error *error);

/* Takes a further record of the settings topic. Returns whether it is a new revision. */
bool deployment_take_settings(struct deployment *deployment, struct bytes record);
/* Whether Kafka now has other topics or partitions than when they were described. */
bool deployment_topics_changed(const struct deployment *deployment);

/* Whether the user has named this topic in --accept-loss. */
bool deployment_accepts_loss(const struct options *options, const struct remote_topic *remote);

static inline const char *deployment_topic_id(const struct deployment *deployment,
                                              const struct topic *topic) {
    return admin_find_topic(&deployment->topics, topic)->id;
}
