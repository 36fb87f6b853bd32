#include "kafka/deployment.h"

#include <stdio.h>
#include <unistd.h>

#include "kafka/follower.h"
#include "kafka/producer.h"
#include "runtime/settings.h"
#include "system/clock.h"
#include "system/entropy.h"

enum { ABSENCE_S = 3 };

const struct option_spec deployment_options[] = {
    {"accept-loss", OPTION_LIST, "TOPIC",
     .help = "Go on although this input or output topic was recreated, or lost unread records"},
    {0},
};

const struct topic settings_topic = {.name = "settings",
                                     .kind = TOPIC_STATE,
                                     .message = &kith__settings__descriptor,
                                     .single = true};

const struct topic slots_topic = {.name = "slots", .kind = TOPIC_STATE};

#define REFUSE(deployment, ...) ((deployment)->kafka->failure = OUTCOME_FATAL, FAIL(__VA_ARGS__))

static uint32_t next_revision(const struct deployment *deployment) {
    return deployment->settings ? deployment->settings->revision + 1 : 1;
}

/* Instances may race to publish a revision. The topic's order picks the winner. */
bool deployment_take_settings(struct deployment *deployment, struct bytes record) {
    Kith__Settings *offered =
        message_unpack(&deployment->arena, &kith__settings__descriptor, record);
    if (!offered || offered->revision != next_revision(deployment)) return false;
    deployment->settings = offered;
    return true;
}

static bool take_settings(void *deployment, const struct delivery *record) {
    deployment_take_settings(deployment, record->value);
    return true;
}

static bool read_settings(struct deployment *deployment, struct error *error) {
    return !admin_find_topic(&deployment->topics, &settings_topic)->partitions ||
           kafka_read_to_end(deployment->kafka, &deployment->settings_read, 1, take_settings,
                             deployment, error);
}

static bool offer_settings(struct deployment *deployment, Kith__Settings settings,
                           struct error *error) {
    settings.revision = next_revision(deployment);
    uint64_t key = entropy_draw(); /* unique, so that compaction keeps every offer */
    struct outgoing record = {&settings_topic, 0, bytes_at(&key, sizeof key),
                              message_pack_in(&deployment->arena, &settings.base)};
    struct producer producer;
    bool ok = producer_open(&producer, deployment->kafka, NULL, error) &&
              producer_send(&producer, &record, NULL, error) && producer_flush(&producer, error);
    producer_close(&producer);
    return ok && read_settings(deployment, error);
}

static bool take_given_renamings(struct deployment *deployment, struct error *error) {
    const struct option *option = options_find(deployment->kafka->options, bytes_of("topic"));
    VEC_EACH (renaming, &option->given) {
        const char *name =
            arena_text(&deployment->arena, bytes_at(*renaming, strcspn(*renaming, "=")));
        const struct topic *topic = topology_find(deployment->topology, name);
        if (!topic || topic->kind != TOPIC_INPUT)
            return REFUSE(deployment, error, "--topic: %s is not crawl, ratings, requests or seeds",
                          name);
    }
    deployment->kafka->renamings = settings_value_of(option, &deployment->arena);
    return true;
}

/* Returns whether that changed a name. */
static bool take_stored_renamings(struct deployment *deployment) {
    struct kafka *kafka = deployment->kafka;
    const Kith__Setting *stored =
        deployment->settings ? settings_find(deployment->settings, "topic") : NULL;
    if (!stored || *kafka->renamings || !*stored->value) return false;
    kafka->renamings = stored->value;
    VEC_EACH (remote, &deployment->topics.all)
        remote->name = kafka_name(kafka, remote->topic->name);
    return true;
}

static bool check_names(struct deployment *deployment, struct error *error) {
    VEC_EACH (remote, &deployment->topics.all)
        for (const struct remote_topic *earlier = deployment->topics.all.items; earlier < remote;
             earlier++)
            if (strcmp(earlier->name.text, remote->name.text) == 0)
                return REFUSE(deployment, error, "--topic: %s cannot stand for both %s and %s",
                              remote->name.text, earlier->topic->name, remote->topic->name);
    return true;
}

bool deployment_open(struct deployment *deployment, struct kafka *kafka,
                     const struct topology *topology, struct error *error) {
    *deployment = (struct deployment){
        kafka, topology, .settings_read = {&settings_topic, 0, RD_KAFKA_OFFSET_BEGINNING}};
    if (!take_given_renamings(deployment, error)) return false;
    VEC_EACH (topic, &topology->topics) admin_add_topic(kafka, &deployment->topics, *topic);
    admin_add_topic(kafka, &deployment->topics, &slots_topic);
    admin_add_topic(kafka, &deployment->topics, &settings_topic);
    return check_names(deployment, error) && deployment_refresh(deployment, error);
}

bool deployment_refresh(struct deployment *deployment, struct error *error) {
    do {
        if (!admin_describe(deployment->kafka, &deployment->topics, error) ||
            !read_settings(deployment, error))
            return false;
    } while (take_stored_renamings(deployment));
    return true;
}

void deployment_close(struct deployment *deployment) {
    if (deployment->kafka) deployment->kafka->renamings = NULL;
    VEC_FREE(&deployment->topics.all);
    arena_free(&deployment->arena);
}

bool deployment_topics_changed(const struct deployment *deployment) {
    struct remote_topics now = {0};
    VEC_EACH (remote, &deployment->topics.all) VEC_PUSH(&now.all, *remote);
    struct error ignored; /* no answer is no news */
    bool answered = admin_describe(deployment->kafka, &now, &ignored), changed = false;
    for (size_t i = 0; answered && i < now.all.count; i++) {
        const struct remote_topic *was = &deployment->topics.all.items[i], *is = &now.all.items[i];
        changed |= was->partitions != is->partitions || strcmp(was->id, is->id) != 0;
    }
    VEC_FREE(&now.all);
    return changed;
}

bool deployment_accepts_loss(const struct options *options, const struct remote_topic *remote) {
    size_t count;
    char *const *names = options_list(options, "accept-loss", &count);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(names[i], remote->name.text) || !strcmp(names[i], remote->topic->name))
            return true;
    return false;
}

static bool is_internal(const struct topic *topic) {
    return topic->kind == TOPIC_ROUTED || topic_is_table(topic);
}

static struct note_name id_setting(const struct topic *topic) {
    struct note_name name;
    snprintf(name.text, sizeof name.text, "topic-id/%s", topic->name);
    return name;
}

static uint32_t partitions_of(void *argument, const struct topic *topic) {
    const struct deployment *deployment = argument;
    if (topic == &settings_topic) return 1;
    uint32_t partitions = settings_partitions(deployment->settings);
    if (topic == &slots_topic) return partitions;
    return topology_partitions(deployment->topology, topic, partitions);
}

static bool check_topic(struct deployment *deployment, const struct remote_topic *remote,
                        const struct options *options, struct error *error) {
    const char *name = remote->name.text;
    const Kith__Setting *id = settings_find(deployment->settings, id_setting(remote->topic).text);
    if (id && (!remote->partitions || strcmp(id->value, remote->id) != 0)) {
        const char *fate = remote->partitions ? "recreated" : "deleted";
        if (is_internal(remote->topic))
            return REFUSE(deployment, error,
                          "%s was %s, and kith's state with it; run `kith reset`, and the inputs "
                          "that Kafka still has are read again",
                          name, fate);
        if (!options || !deployment_accepts_loss(options, remote))
            return REFUSE(deployment, error,
                          "%s was %s; to go on without its records, run with --accept-loss %s",
                          name, fate, name);
    }
    uint32_t wanted = partitions_of(deployment, remote->topic);
    if (is_internal(remote->topic) && remote->partitions && remote->partitions != wanted)
        return REFUSE(deployment, error,
                      "%s has %u partitions, and must have %u; Kafka cannot take any away, so run "
                      "`kith reset`, or use another --prefix",
                      name, remote->partitions, wanted);
    return true;
}

static bool is_renamed(const struct deployment *deployment, const struct remote_topic *remote) {
    struct kafka plain = {.options = deployment->kafka->options};
    return strcmp(remote->name.text, kafka_name(&plain, remote->topic->name).text) != 0;
}

static bool is_any_missed(const struct deployment *deployment) {
    const Kith__Settings *settings = deployment->settings;
    VEC_EACH (remote, &deployment->topics.all)
        if (!remote->partitions &&
            (is_renamed(deployment, remote) ||
             (settings && settings_find(settings, id_setting(remote->topic).text))))
            return true;
    return false;
}

/* One broker may not have heard of a new topic yet, so an absence must last to be believed. */
static bool await_missed(struct deployment *deployment, struct error *error) {
    double deadline_s = clock_steady_s() + ABSENCE_S;
    while (is_any_missed(deployment) && clock_steady_s() < deadline_s) {
        usleep(100000);
        if (!admin_describe(deployment->kafka, &deployment->topics, error)) return false;
    }
    return true;
}

/* A mistyped name would otherwise be created, and stored for good. */
static bool check_exists_if_renamed(struct deployment *deployment,
                                    const struct remote_topic *remote, struct error *error) {
    return remote->partitions || !is_renamed(deployment, remote) ||
           REFUSE(deployment, error, "--topic: there is no topic %s; mend the name, or create it",
                  remote->name.text);
}

bool deployment_check(struct deployment *deployment, const struct options *options,
                      struct error *error) {
    if (!await_missed(deployment, error)) return false;
    VEC_EACH (remote, &deployment->topics.all)
        if (!(deployment->settings ? check_topic(deployment, remote, options, error)
                                   : check_exists_if_renamed(deployment, remote, error)))
            return false;
    return admin_check_policies(deployment->kafka, &deployment->topics, error);
}

static bool check_note(struct tables *tables, const char *name, const char *value,
                       struct error *error) {
    struct bytes noted = tables_note(tables, name, &tables->arena);
    return bytes_equal(noted, bytes_of(value)) ||
           FAIL(error, "it belongs to the %s %.*s, not %s", name, BYTES_ARG(noted), value);
}

static bool check_directory(struct deployment *deployment, struct tables *tables,
                            struct error *error) {
    const struct kafka *kafka = deployment->kafka;
    if (!tables->settings) return true;
    if (!tables_note(tables, "cluster", &tables->arena).data)
        return FAIL(error, "it was filled without a broker, so Kafka has none of its state");
    if (!check_note(tables, "cluster", kafka->cluster_id, error) ||
        !check_note(tables, "prefix", options_text(kafka->options, "prefix"), error))
        return false;
    if (!deployment->settings || deployment->settings->hash_seed != tables->settings->hash_seed)
        return FAIL(error, "the topics that it followed have been reset or deleted");
    return true;
}

/* New settings mean a new hash seed, under which the keys of old state would make no sense. */
static bool check_no_remains(struct deployment *deployment, struct error *error) {
    struct places ends = {0};
    VEC_EACH (remote, &deployment->topics.all)
        if (is_internal(remote->topic) && remote->topic != &settings_topic)
            places_add(&ends, remote);
    bool ok =
        admin_find_edges(deployment->kafka, EDGE_END, ends.all.items, ends.all.count, error) &&
        read_settings(deployment, error);
    VEC_EACH (end, &ends.all)
        if (ok && end->offset > 0 && !deployment->settings)
            ok = REFUSE(deployment, error, "%s holds records, but %s is gone; run `kith reset`",
                        kafka_name(deployment->kafka, end->topic->name).text,
                        kafka_name(deployment->kafka, settings_topic.name).text);
    VEC_FREE(&ends.all);
    return ok;
}

bool deployment_need_topic(struct deployment *deployment, const struct topic *topic,
                           struct error *error) {
    struct remote_topics alone = {{admin_find_topic(&deployment->topics, topic), 1, 1}};
    if (alone.all.items->partitions) return true;
    return await_missed(deployment, error) &&
           check_exists_if_renamed(deployment, alone.all.items, error) &&
           admin_create(deployment->kafka, &alone, partitions_of, deployment, error);
}

static Kith__Settings *with_topic_ids(struct deployment *deployment, Kith__Settings *settings) {
    VEC_EACH (remote, &deployment->topics.all) {
        struct note_name name = id_setting(remote->topic);
        const Kith__Setting *id = settings_find(settings, name.text);
        if (remote->topic != &settings_topic && (!id || strcmp(id->value, remote->id) != 0))
            settings = settings_with(settings, name.text, remote->id, false, &deployment->arena);
    }
    return settings;
}

/* Offers changes until the settings on the topic are the ones that this instance wants. */
static bool agree(struct deployment *deployment, struct options *options, struct error *error) {
    for (;;) {
        Kith__Settings *wanted =
            settings_agree(deployment->settings, options, &deployment->arena, error);
        if (!wanted) return REFUSE(deployment, error, "%s", error->text);
        if (deployment->settings) {
            take_stored_renamings(deployment);
            if (!admin_describe(deployment->kafka, &deployment->topics, error) ||
                !deployment_check(deployment, options, error) ||
                !admin_create(deployment->kafka, &deployment->topics, partitions_of, deployment,
                              error))
                return false;
            wanted = with_topic_ids(deployment, wanted);
        }
        if (wanted == deployment->settings) return true;
        if (!offer_settings(deployment, *wanted, error)) return false;
    }
}

bool deployment_join(struct deployment *deployment, struct tables *tables, struct options *options,
                     struct error *error) {
    if (!check_directory(deployment, tables, error))
        return REFUSE(deployment, error,
                      "cannot use the state directory: %s. Check --brokers and --prefix, or start "
                      "with an empty directory, which is filled from Kafka",
                      error->text);
    if (!deployment->settings &&
        !(deployment_check(deployment, options, error) && check_no_remains(deployment, error) &&
          deployment_need_topic(deployment, &settings_topic, error)))
        return false;
    if (!agree(deployment, options, error)) return false;

    struct bytes packed = message_pack_in(&deployment->arena, &deployment->settings->base);
    tables_put_settings(tables,
                        message_unpack(&tables->arena, &kith__settings__descriptor, packed));
    tables_put_note(tables, "cluster", bytes_of(deployment->kafka->cluster_id));
    tables_put_note(tables, "prefix", bytes_of(options_text(options, "prefix")));
    return true;
}
