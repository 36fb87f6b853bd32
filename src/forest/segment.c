#include "forest/segment.h"

struct node *node_new(struct heap *heap, const struct node_type *type, struct node_key key,
                      struct bytes text) {
    INVARIANT(text.size <= UINT16_MAX);
    struct node *node = heap_alloc(heap, type->size + text.size);
    memset(node, 0, type->size);
    *node = (struct node){
        .key = key, .text_offset = (uint16_t)type->size, .text_size = (uint16_t)text.size};
    if (text.size) memcpy((char *)node + type->size, text.data, text.size);
    return node;
}

void segment_add_host(struct segment_writer *log, uint64_t host) {
    uint32_t *place = &log->host_places[host % COUNT_OF(log->host_places)];
    if (*place >= log->hosts.count || log->hosts.items[*place] != host) {
        *place = (uint32_t)log->hosts.count;
        VEC_PUSH(&log->hosts, host);
    }
    wire_add(&log->numbers, *place);
}

void segment_begin_record(struct segment_writer *log, const struct node_type *type,
                          struct node *node) {
    wire_add(&log->numbers, node->number);
    if (node->number) return;
    node->number = ++log->nodes;
    segment_add_host(log, node->key.host);
    wire_add(&log->numbers, node->text_size);
    buffer_add(&log->texts, node_text(node));
    if (!type->id_of) wire_add_hash(&log->hashes, node->key.id);
}

size_t segment_size(const struct segment_writer *log) {
    return log->numbers.size + log->texts.size + log->hashes.size + log->tags.size +
           log->stamps.size + log->hosts.count * sizeof(uint64_t);
}

void segment_finish(struct segment_writer *log, struct buffer *out) {
    if (log->numbers.size == 0) return;
    Kith__Segment segment = KITH__SEGMENT__INIT, *segments = &segment;
    segment.hosts = log->hosts.items;
    segment.n_hosts = log->hosts.count;
    segment.numbers = bytes_to_field(buffer_bytes(&log->numbers));
    segment.texts = bytes_to_field(buffer_bytes(&log->texts));
    segment.hashes = bytes_to_field(buffer_bytes(&log->hashes));
    segment.tags = bytes_to_field(buffer_bytes(&log->tags));
    segment.stamps = bytes_to_field(buffer_bytes(&log->stamps));
    Kith__ShardLog whole = KITH__SHARD_LOG__INIT;
    whole.segments = &segments;
    whole.n_segments = 1;
    message_pack(out, &whole.base);

    log->numbers.size = log->texts.size = log->hashes.size = log->tags.size = log->stamps.size = 0;
    log->last_stamp = (struct stamp){0};
    log->hosts.count = 0;
}

void segment_writer_free(struct segment_writer *log) {
    buffer_free(&log->numbers);
    buffer_free(&log->texts);
    buffer_free(&log->hashes);
    buffer_free(&log->tags);
    buffer_free(&log->stamps);
    VEC_FREE(&log->hosts);
}

static struct node *take_new_node(struct segment_reader *log, const struct node_type *type) {
    struct node_key key = {.host = segment_take_host(log)};
    struct bytes text = wire_take_bytes(&log->texts, wire_take(&log->numbers));
    key.id = type->id_of ? type->id_of(key.host, text) : wire_take_hash(&log->hashes);
    return node_new(log->heap, type, key, text);
}

void segment_replay(const Kith__Segment *segment, const struct node_type *type, node_list *nodes,
                    struct heap *heap) {
    struct segment_reader log = {.numbers = bytes_of_field(segment->numbers),
                                 .texts = bytes_of_field(segment->texts),
                                 .hashes = bytes_of_field(segment->hashes),
                                 .tags = bytes_of_field(segment->tags),
                                 .stamps = bytes_of_field(segment->stamps),
                                 .segment = segment,
                                 .heap = heap};
    while (log.numbers.size) {
        size_t number = wire_take(&log.numbers);
        if (number == 0) {
            VEC_PUSH(nodes, take_new_node(&log, type));
            number = nodes->count;
            nodes->items[number - 1]->number = (uint32_t)number;
        }
        INVARIANT(number <= nodes->count);
        type->read(&log, nodes->items[number - 1]);
    }
}

/* Two stable passes, the second of which one host's shard can skip. */
void nodes_sort(const node_list *nodes, keyed_list *order) {
    bool one_host = true;
    for (size_t i = 0; i < nodes->count; i++) {
        VEC_PUSH(order, (struct keyed){nodes->items[i]->key.id, i});
        one_host &= nodes->items[i]->key.host == nodes->items[0]->key.host;
    }
    keyed_sort(order);
    if (one_host) return;
    VEC_EACH (item, order) item->key = nodes->items[item->value]->key.host;
    keyed_sort(order);
}
