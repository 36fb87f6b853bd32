#include "forest/shard_store.h"

#include <lz4.h>

#include "forest/topics.h"

enum {
    CHUNK_BYTES_MAX = ROW_BYTES_MAX - ROW_BYTES_MAX / 128,
    LZ4_ACCELERATION = 2,
    PREFETCH_NODES = 4
};

static void put_head(struct shard_store *store, const struct shelf *shelf, struct shard *shard) {
    if (!shard->head_changed) return;
    Kith__ShardHead head = KITH__SHARD_HEAD__INIT;
    head.snapshot_bytes = shard->snapshot_bytes;
    head.has_mail = shard->has_mail;
    head.has_unreported = shard->has_unreported;
    struct row_key key = shard_head_key(shelf, shard);
    task_put(store->task, &forest_table, bytes_at(key.data, key.size), &head.base);
    shard->head_changed = false;
}

/* Letters repeat their texts. Compressed here, they are so once, and on a worker's thread. */
static void compress(struct arena *arena, Kith__Chunk *chunk) {
    int size = (int)chunk->data.len, room = LZ4_compressBound(size);
    char *block = arena_alloc(arena, (size_t)room);
    int packed = LZ4_compress_fast((char *)chunk->data.data, block, size, room, LZ4_ACCELERATION);
    chunk->plain_size = (uint32_t)size;
    chunk->data = bytes_to_field(bytes_at(block, (size_t)packed));
}

/* Writes the stream as rows from number `row` on, and returns the number after them. */
static size_t put_rows(struct shard_store *store, struct shelf *shelf, const struct shard *shard,
                       const struct topic *table, size_t row, struct bytes stream) {
    while (stream.size) {
        Kith__Chunk chunk = KITH__CHUNK__INIT;
        size_t size = stream.size < CHUNK_BYTES_MAX ? stream.size : CHUNK_BYTES_MAX;
        chunk.data = bytes_to_field(wire_take_bytes(&stream, size));
        if (table == &mail_table) compress(&shelf->arena, &chunk);
        struct row_key key = shard_row_key(shelf, shard, row++);
        task_put(store->task, table, bytes_at(key.data, key.size), &chunk.base);
        arena_reset(&shelf->arena);
    }
    return row;
}

static void delete_rows(struct shard_store *store, const struct shelf *shelf,
                        const struct shard *shard, const struct topic *table, size_t row,
                        size_t end) {
    for (; row < end; row++) {
        struct row_key key = shard_row_key(shelf, shard, row);
        task_put(store->task, table, bytes_at(key.data, key.size), NULL);
    }
}

void shard_count_mail(struct shelf *shelf, struct shard *shard) {
    if (!shard->mail_uncounted) return;
    shard->mail_uncounted = false;
    shelf->scratch.size = 0;
    shard->mail_rows = shard_read_mail(shelf, shard, &shelf->scratch);
    shard->mail_bytes = shelf->scratch.size;
}

void shard_collect_mail(struct shard_store *store, struct shelf *shelf, struct shard *shard) {
    shard_set_flags(shelf, shard, false, shard->has_unreported);
    if (!shard->mail_rows && !shard->mail_uncounted) return;
    struct buffer letters = {0};
    buffer_reserve(&letters, shard->mail_bytes + shard->inbox.size);
    size_t rows = shard_read_mail(shelf, shard, &letters);
    delete_rows(store, shelf, shard, &mail_table, 0, rows);
    buffer_add(&letters, buffer_bytes(&shard->inbox));
    buffer_free(&shard->inbox);
    shard->inbox = letters;
    shard->mail_rows = shard->mail_bytes = 0;
    shard->mail_uncounted = false;
}

void shard_store_mail(struct shard_store *store, struct shelf *shelf, struct shard *shard) {
    if (shard->inbox.size == 0) return;
    shard_count_mail(shelf, shard);
    shard->mail_rows =
        put_rows(store, shelf, shard, &mail_table, shard->mail_rows, buffer_bytes(&shard->inbox));
    shard->mail_bytes += shard->inbox.size;
    buffer_free(&shard->inbox);
    put_head(store, shelf, shard);
}

bool shard_wants_rewrite(const struct shard_store *store, const struct shard *shard) {
    size_t weight = shard->change_weight + shard->changes.size;
    return shard->changes.size && weight > shard->snapshot_bytes && weight > store->shard_bytes / 8;
}

void shard_store_changes(struct shard_store *store, struct shelf *shelf, struct shard *shard) {
    if (shard->changes.size) shard->change_weight += shard->changes.size + shard_row_weight(shard);
    shard->log_rows = put_rows(store, shelf, shard, &forest_table, shard->log_rows,
                               buffer_bytes(&shard->changes));
    buffer_free(&shard->changes);
    put_head(store, shelf, shard);
}

/* The snapshot is what store->log holds. Decoding it again packs the nodes tightly. */
static void put_snapshot(struct shard_store *store, struct shelf *shelf, struct shard *shard,
                         bool has_unreported, bool keep) {
    shelf->scratch.size = 0;
    segment_finish(&store->log, &shelf->scratch);
    store->log.nodes = 0;
    size_t rows = put_rows(store, shelf, shard, &forest_table, 0, buffer_bytes(&shelf->scratch));
    delete_rows(store, shelf, shard, &forest_table, rows, shard->log_rows);
    shard->log_rows = rows;
    shard->snapshot_bytes = shelf->scratch.size;
    shard->change_weight = 0;
    shard->head_changed = true;
    shard_set_flags(shelf, shard, false, has_unreported);
    put_head(store, shelf, shard);
    if (keep) shard_decode(shelf, shard, buffer_bytes(&shelf->scratch));
}

size_t shard_rewrite(struct shard_store *store, struct shelf *shelf, struct shard *shard,
                     bool keep) {
    INVARIANT(shard->inbox.size == 0);
    node_list nodes = shard->nodes;
    struct heap heap = shard->heap;
    shard->nodes = (node_list){0};
    shard->heap = (struct heap){0};
    shard_unload(shelf, shard);

    VEC_EACH (node, &nodes) prefetch_bytes(*node, shelf->type->size + CACHE_LINE_BYTES);
    keyed_list order = {0};
    nodes_sort(&nodes, &order);
    size_t pieces = 1;
    bool has_unreported = false;
    store->log.nodes = 0;
    shard->unlogged = store->log.muted = false;
    for (size_t i = 0; i < order.count; i++) {
        struct node *node = nodes.items[order.items[i].value];
        if (i + PREFETCH_NODES < order.count)
            shelf->type->prefetch(nodes.items[order.items[i + PREFETCH_NODES].value], NULL);
        /* A remainder much smaller than this piece stays with it. */
        if (segment_size(&store->log) >= store->shard_bytes &&
            2 * (order.count - i) > store->log.nodes) {
            put_snapshot(store, shelf, shard, has_unreported, keep);
            shard = shelf_add_shard(shelf, node->key);
            has_unreported = false;
            pieces++;
        }
        node->number = 0;
        has_unreported |= node->unreported;
        shelf->type->write(&store->log, shelf->type, node);
    }
    put_snapshot(store, shelf, shard, has_unreported, keep);
    VEC_FREE(&order);
    VEC_FREE(&nodes);
    heap_free(&heap);
    return pieces;
}
