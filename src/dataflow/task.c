#include "dataflow/task.h"

#include <inttypes.h>

#include "base/text.h"
#include "proto/runtime.pb-c.h"

enum { REJECTED_VALUE_BYTES_MAX = 512 << 10, REJECTED_KEY_BYTES_MAX = 16 << 10 };
/* What the bus and the store keep for each record until it has committed. */
enum { RECORD_OVERHEAD_BYTES = 300 };

void task_send(struct task *task, const struct topic *topic, uint32_t partition,
               const ProtobufCMessage *message) {
    INVARIANT(topic->kind == TOPIC_ROUTED);
    INVARIANT(partition < (topic->single ? 1 : task->state->partitions));
    struct outgoing record = {topic, partition, .value = message_pack_in(&task->arena, message)};
    VEC_PUSH(&task->routed, record);
    task->routed_bytes += record.value.size + sizeof record + sizeof(struct record);
}

void task_put(struct task *task, const struct topic *topic, struct bytes key,
              const ProtobufCMessage *message) {
    INVARIANT(topic_is_table(topic) || topic_is_output(topic));
    if (!task_wants(task, topic)) return;
    struct outgoing record = {topic, task->partition, arena_copy(&task->arena, key),
                              message ? message_pack_in(&task->arena, message) : TOMBSTONE};
    VEC_PUSH(&task->staged, record);
    task->staged_bytes += record.key.size + record.value.size + RECORD_OVERHEAD_BYTES;
}

static ProtobufCBinaryData cut_to(struct bytes bytes, size_t size_max) {
    return bytes_to_field(bytes_at(bytes.data, bytes.size < size_max ? bytes.size : size_max));
}

/* For task->last_rejection. Other clients' protobuf refuses a string that is not UTF-8. */
static void put_rejected(struct task *task, Kith__Rejected rejected, const char *source,
                         struct bytes value) {
    struct buffer reason = {0}, printable_source = {0}, key = {0};
    text_add_printable(&reason, bytes_of(task->last_rejection.text));
    text_add_printable(&printable_source, bytes_of(source));
    rejected.reason = buffer_text(&reason);
    rejected.source = buffer_text(&printable_source);
    rejected.value = cut_to(value, REJECTED_VALUE_BYTES_MAX);
    rejected.value_size = value.size;
    if (rejected.line)
        buffer_printf(&key, "%s:%" PRIu64, rejected.source, rejected.line);
    else
        buffer_printf(&key, "%s/%d@%" PRId64, rejected.source, rejected.partition, rejected.offset);
    task->rejected_count++;
    task_put(task, &rejected_topic, buffer_bytes(&key), &rejected.base);
    buffer_free(&reason);
    buffer_free(&printable_source);
    buffer_free(&key);
}

void task_reject(struct task *task, const struct record *record, const char *format, ...) {
    ERROR_SET_VARIADIC(&task->last_rejection, format);
    Kith__Rejected rejected = KITH__REJECTED__INIT;
    rejected.record_key = cut_to(record->key, REJECTED_KEY_BYTES_MAX);
    if (record->file) {
        rejected.line = record->line;
    } else {
        rejected.tombstone = !record->value.data;
        rejected.time_ms = record->time_ms;
        rejected.partition = (int32_t)task->partition;
        rejected.offset = (int64_t)record->position;
    }
    put_rejected(task, rejected, record->file ? record->file : task->input->name, record->value);
}

void task_reject_event(struct task *task, const struct topic *input, const ProtobufCMessage *event,
                       const char *format, ...) {
    ERROR_SET_VARIADIC(&task->last_rejection, format);
    Kith__Rejected rejected = KITH__REJECTED__INIT;
    rejected.offset = rejected.partition = -1;
    put_rejected(task, rejected, input->name, message_pack_in(&task->arena, event));
}

void task_gauge(struct task *task, const char *name, double value) {
    VEC_EACH (gauge, &task->gauges) {
        if (strcmp(gauge->name, name) != 0) continue;
        gauge->value = value;
        return;
    }
    VEC_PUSH(&task->gauges, (struct gauge){name, value});
}
