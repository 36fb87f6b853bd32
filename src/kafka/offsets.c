#include "kafka/offsets.h"

#include <inttypes.h>

#include "kafka/progress.h"
#include "system/log.h"

rd_kafka_topic_partition_list_t *offsets_to_commit(const struct deployment *deployment,
                                                   const struct place *places, size_t count) {
    rd_kafka_topic_partition_list_t *list = kafka_partition_list(deployment->kafka, places, count);
    for (size_t i = 0; i < count; i++) {
        struct bytes id = bytes_of(deployment_topic_id(deployment, places[i].topic));
        list->elems[i].metadata = memory_text(id);
        list->elems[i].metadata_size = id.size;
    }
    return list;
}

/* Kafka keeps offsets by name, so a late commit can leave a deleted topic's with its successor. One
 * that names no topic was set by a person. */
static bool is_for_topic(const rd_kafka_topic_partition_t *committed, const char *id) {
    return !committed->metadata_size ||
           bytes_equal(bytes_at(committed->metadata, committed->metadata_size), bytes_of(id));
}

static bool ask_group(struct deployment *deployment, rd_kafka_t *consumer, struct place *places,
                      size_t count, struct error *error) {
    struct kafka *kafka = deployment->kafka;
    rd_kafka_topic_partition_list_t *list = kafka_partition_list(kafka, places, count);
    /* Long enough for a dead owner's transaction to time out. */
    rd_kafka_resp_err_t code = rd_kafka_committed(consumer, list, 3 * kafka->timeout_ms);
    for (size_t i = 0; !code && i < count; i++) {
        const rd_kafka_topic_partition_t *found = rd_kafka_topic_partition_list_find(
            list, kafka_name(kafka, places[i].topic->name).text, (int32_t)places[i].partition);
        code = found->err;
        places[i].offset = is_for_topic(found, deployment_topic_id(deployment, places[i].topic))
                               ? found->offset
                               : RD_KAFKA_OFFSET_INVALID;
    }
    rd_kafka_topic_partition_list_destroy(list);
    if (code) kafka_fail(kafka, code, NULL, error);
    return !code || FAIL_WITHIN(error, "cannot fetch the committed offsets");
}

/* Kafka forgets the offsets of a group that has been empty for a week. The status topic does not.
 */
static bool ask_status_topic(struct deployment *deployment, struct place *places, size_t count,
                             struct error *error) {
    struct progress progress = {.deployment = deployment};
    bool ok = true, read = false;
    for (size_t i = 0; ok && i < count; i++) {
        if (places[i].offset >= 0) continue;
        if (!read) ok = read = progress_read(&progress, error);
        const Kith__Status *status = progress_status(&progress, places[i]);
        if (status) places[i].offset = status->next_offset;
    }
    progress_close(&progress);
    return ok;
}

static bool check_kept(struct deployment *deployment, struct place *place, int64_t first,
                       int64_t end, struct error *error) {
    const struct remote_topic *remote = admin_find_topic(&deployment->topics, place->topic);
    bool is_input = place->topic->kind == TOPIC_INPUT;
    if (place->offset < 0) place->offset = is_input ? first : 0;
    if (place->offset >= first && place->offset <= end) return true;
    if (place->offset < first)
        error_set(error,
                  "partition %u of %s starts at offset %" PRId64
                  ", and kith had read up to %" PRId64
                  ": retention or a deletion has dropped unread records",
                  place->partition, remote->name.text, first, place->offset);
    else
        error_set(error,
                  "partition %u of %s ends at offset %" PRId64 ", and kith had read up to %" PRId64
                  ": Kafka has lost records",
                  place->partition, remote->name.text, end, place->offset);
    if (is_input && deployment_accepts_loss(deployment->kafka->options, remote)) {
        log_warning("%s; going on without them", error->text);
        place->offset = place->offset < first ? first : end;
        return true;
    }
    deployment->kafka->failure = OUTCOME_FATAL;
    if (!is_input) return FAIL(error, "%s. The state is incomplete; run `kith reset`", error->text);
    return FAIL(error, "%s. To go on without them, run with --accept-loss %s", error->text,
                remote->name.text);
}

bool offsets_find(struct deployment *deployment, rd_kafka_t *consumer, struct place *places,
                  size_t count, struct error *error) {
    if (count == 0) return true;
    struct kafka *kafka = deployment->kafka;
    struct place *firsts = NEW_ARRAY(struct place, 2 * count), *ends = firsts + count;
    for (size_t i = 0; i < count; i++) firsts[i] = ends[i] = places[i];
    bool ok = ask_group(deployment, consumer, places, count, error) &&
              ask_status_topic(deployment, places, count, error) &&
              admin_find_edges(kafka, EDGE_FIRST, firsts, count, error) &&
              admin_find_edges(kafka, EDGE_END, ends, count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = check_kept(deployment, &places[i], firsts[i].offset, ends[i].offset, error);
    free(firsts);
    return ok;
}
