#include "kafka/progress.h"

#include "runtime/settings.h"
#include "json/parse_message.h"

struct progress_entry {
    struct place place;
    Kith__Status *status;
    struct arena arena;
};

static struct progress_entry *entry_of(const struct progress *progress, struct place place) {
    VEC_EACH (entry, &progress->entries)
        if (entry->place.topic == place.topic && entry->place.partition == place.partition)
            return entry;
    return NULL;
}

static bool take_status(void *argument, const struct delivery *record) {
    struct progress *progress = argument;
    struct arena arena = {0};
    Kith__Status *status =
        json_or_wire_to_message(&arena, &kith__status__descriptor, record->value);
    struct place place = {
        .topic = status ? topology_find(progress->deployment->topology, status->topic) : NULL,
        .partition = status ? (uint32_t)status->partition : 0};
    if (!place.topic) {
        arena_free(&arena);
        return true;
    }
    struct progress_entry *entry = entry_of(progress, place), newest = {place, status, arena};
    if (entry) {
        arena_free(&entry->arena);
        *entry = newest;
    } else {
        VEC_PUSH(&progress->entries, newest);
    }
    return true;
}

bool progress_read(struct progress *progress, struct error *error) {
    struct deployment *deployment = progress->deployment;
    if (progress->read.all.count == 0)
        places_add(&progress->read, admin_find_topic(&deployment->topics, &status_topic));
    return kafka_read_to_end(deployment->kafka, progress->read.all.items, progress->read.all.count,
                             take_status, progress, error);
}

const Kith__Status *progress_status(const struct progress *progress, struct place place) {
    const struct progress_entry *entry = entry_of(progress, place);
    const char *id = deployment_topic_id(progress->deployment, place.topic);
    return entry && strcmp(entry->status->topic_id, id) == 0 ? entry->status : NULL;
}

static bool has_read_tables(const Kith__Status *status, const struct places *ends) {
    for (size_t i = 0; i < status->n_tables; i++) {
        int64_t end_sum = 0;
        VEC_EACH (end, &ends->all)
            if (strcmp(end->topic->name, status->tables[i]->topic) == 0) end_sum += end->offset;
        if (status->tables[i]->offset_sum < end_sum) return false;
    }
    return true;
}

static void summarise_topic(struct progress *progress, Kith__Summary *summary,
                            const struct remote_topic *remote, const struct places *firsts,
                            const struct places *ends) {
    Kith__TopicSummary *topic = ARENA_ARRAY(&progress->arena, Kith__TopicSummary, 1);
    kith__topic_summary__init(topic);
    topic->topic = (char *)remote->topic->name;
    topic->partitions = remote->partitions;
    for (size_t i = 0; i < ends->all.count; i++) {
        struct place end = ends->all.items[i];
        if (end.topic != remote->topic) continue;
        const Kith__Status *status = progress_status(progress, end);
        int64_t next = status ? status->next_offset : firsts->all.items[i].offset;
        if (next < end.offset) topic->lag += (uint64_t)(end.offset - next);
        topic->backlog += status ? status->backlog : 0;
        topic->restoring += status ? status->restoring : 0;
        if (!status || status->writing || !has_read_tables(status, ends)) summary->settled = false;
    }
    const char *needed = remote->topic->needs_option;
    const Kith__Settings *settings = progress->deployment->settings;
    if (topic->lag && needed && settings && !settings_find(settings, needed))
        topic->needs_option = (char *)needed;
    if (topic->lag || topic->backlog || topic->restoring || !topic->partitions)
        summary->settled = false;
    summary->topics[summary->n_topics++] = topic;
}

/* The status is read first and the ends after. A commit appends all of its records before its
 * status can be read, so if every status has reached those ends, nothing is under way. */
Kith__Summary *progress_summarise(struct progress *progress, struct error *error) {
    struct deployment *deployment = progress->deployment;
    struct kafka *kafka = deployment->kafka;
    if (!progress_read(progress, error)) return NULL;
    struct places firsts = {0}, stable = {0}, ends = {0};
    VEC_EACH (remote, &deployment->topics.all) {
        if (remote->topic->kind == TOPIC_STATE || remote->topic == &status_topic) continue;
        places_add(&firsts, remote);
        places_add(&stable, remote);
        places_add(&ends, remote);
    }
    size_t count = ends.all.count;
    Kith__Summary *summary = NULL;
    if (admin_find_edges(kafka, EDGE_END, ends.all.items, count, error) &&
        admin_find_edges(kafka, EDGE_STABLE, stable.all.items, count, error) &&
        admin_find_edges(kafka, EDGE_FIRST, firsts.all.items, count, error)) {
        arena_reset(&progress->arena);
        summary = ARENA_ARRAY(&progress->arena, Kith__Summary, 1);
        kith__summary__init(summary);
        summary->settled = true;
        summary->topics =
            ARENA_ARRAY(&progress->arena, Kith__TopicSummary *, deployment->topics.all.count);
        VEC_EACH (remote, &deployment->topics.all)
            if (remote->topic->kind == TOPIC_INPUT || remote->topic->kind == TOPIC_ROUTED)
                summarise_topic(progress, summary, remote, &firsts, &ends);
        /* A commit's markers reach the outputs one by one; until then readers cannot see it. */
        for (size_t i = 0; i < count; i++)
            if (stable.all.items[i].offset < ends.all.items[i].offset) summary->settled = false;
    }
    VEC_FREE(&firsts.all);
    VEC_FREE(&stable.all);
    VEC_FREE(&ends.all);
    return summary;
}

void progress_close(struct progress *progress) {
    VEC_EACH (entry, &progress->entries) arena_free(&entry->arena);
    VEC_FREE(&progress->entries);
    VEC_FREE(&progress->read.all);
    arena_free(&progress->arena);
}
