#include "forest/tally.h"

static void hold(struct heap *heap, struct tally *tally, struct bytes value) {
    if (value.size > tally->capacity) {
        uint32_t capacity = (uint32_t)(value.size + value.size / 4 + 7) / 8 * 8;
        tally->value = heap_grow(heap, tally->value, tally->capacity, capacity);
        tally->capacity = capacity;
    }
    if (value.size) memcpy(tally->value, value.data, value.size);
    tally->size = (uint32_t)value.size;
}

static void add_record(struct segment_writer *log, const struct node_type *type,
                       struct node *node) {
    segment_begin_record(log, type, node);
    wire_add(&log->numbers, tally_value(node).size << 1 | node->unreported);
    buffer_add(&log->tags, tally_value(node));
}

void tally_set(struct segment_writer *log, const struct node_type *type, struct node *node,
               struct bytes value) {
    hold(log->heap, (struct tally *)node, value);
    if (!log->muted) add_record(log, type, node);
}

void tally_write(struct segment_writer *log, const struct node_type *type, struct node *node) {
    if (tally_value(node).size || node->unreported) add_record(log, type, node);
}

void tally_read(struct segment_reader *log, struct node *node) {
    uint64_t head = wire_take(&log->numbers);
    node->unreported = head & 1;
    hold(log->heap, (struct tally *)node, wire_take_bytes(&log->tags, head >> 1));
}

void tally_prefetch(const struct node *node, const struct letter *letter) {
    (void)letter;
    prefetch_bytes(tally_value(node).data, tally_value(node).size);
}
