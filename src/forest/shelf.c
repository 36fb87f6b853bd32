#include "forest/shelf.h"

#include <lz4.h>

#include "forest/directory.h"
#include "forest/edges.h"
#include "forest/host.h"
#include "forest/page.h"
#include "forest/topics.h"

enum { KEY_PREFIX_BYTES = 2, SHARD_KEY_BYTES = 18 };

static struct row_key key_of(const struct shelf *shelf, char kind, struct node_key lowest) {
    struct row_key key = {{(char)shelf->name, kind}, SHARD_KEY_BYTES};
    store_be64(key.data + KEY_PREFIX_BYTES, lowest.host);
    store_be64(key.data + KEY_PREFIX_BYTES + 8, lowest.id);
    return key;
}

struct row_key shard_head_key(const struct shelf *shelf, const struct shard *shard) {
    return key_of(shelf, 'h', shard->lowest);
}

struct row_key shard_row_key(const struct shelf *shelf, const struct shard *shard, size_t row) {
    struct row_key key = key_of(shelf, 'r', shard->lowest);
    store_be64(key.data + key.size, row);
    key.size += 8;
    return key;
}

struct shard *shelf_add_shard(struct shelf *shelf, struct node_key lowest) {
    struct shard *shard = NEW(struct shard);
    shard->lowest = lowest;
    shard->head_changed = true;
    size_t count = shelf->entries.count, place = count ? shelf_place(shelf, lowest) + 1 : 0;
    VEC_RESERVE(&shelf->entries, count + 1);
    struct shelf_entry *entry = shelf->entries.items + place;
    memmove(entry + 1, entry, (count - place) * sizeof *entry);
    *entry = (struct shelf_entry){lowest, shard};
    shelf->entries.count++;
    return shard;
}

void shard_set_flags(struct shelf *shelf, struct shard *shard, bool has_mail, bool has_unreported) {
    shard->head_changed |= shard->has_mail != has_mail || shard->has_unreported != has_unreported;
    shelf->unfinished -= shard->has_mail || shard->has_unreported;
    shelf->unfinished += has_mail || has_unreported;
    shard->has_mail = has_mail;
    shard->has_unreported = has_unreported;
}

static bool take_head(void *argument, struct bytes key, struct bytes value) {
    struct shelf *shelf = argument;
    const Kith__ShardHead *head =
        state_unpack(shelf->state, &kith__shard_head__descriptor, value, &shelf->arena);
    if (!head) return false;
    INVARIANT(key.size == SHARD_KEY_BYTES);
    const char *at = key.data + KEY_PREFIX_BYTES;
    struct shard *shard =
        shelf_add_shard(shelf, (struct node_key){load_be64(at), load_be64(at + 8)});
    shard->snapshot_bytes = head->snapshot_bytes;
    shard_set_flags(shelf, shard, head->has_mail, head->has_unreported);
    shard->head_changed = false;
    shard->mail_uncounted = head->has_mail;
    return true;
}

struct shelf shelf_open(struct state *state, uint32_t partition, enum shelf_name name) {
    const struct node_type *types[SHELVES] = {&page_type, &directory_type, &edge_block_type,
                                              &host_type};
    struct shelf shelf = {
        .state = state, .partition = partition, .name = name, .type = types[name]};
    struct row_key heads = key_of(&shelf, 'h', (struct node_key){0});
    state_scan(state, &forest_table, partition, bytes_at(heads.data, KEY_PREFIX_BYTES), take_head,
               &shelf);
    arena_free(&shelf.arena);
    if (shelf.entries.count == 0) shelf_add_shard(&shelf, (struct node_key){0});
    return shelf;
}

void shelf_close(struct shelf *shelf) {
    VEC_EACH (entry, &shelf->entries) {
        shard_unload(shelf, entry->shard);
        buffer_free(&entry->shard->inbox);
        free(entry->shard);
    }
    VEC_FREE(&shelf->entries);
    buffer_free(&shelf->scratch);
    arena_free(&shelf->arena);
}

struct stream {
    struct shelf *shelf;
    struct buffer *out;
    size_t rows;
};

static void add_chunk(struct state *state, struct buffer *out, const Kith__Chunk *chunk) {
    struct bytes data = bytes_of_field(chunk->data);
    int size = (int)chunk->plain_size;
    if (size == 0)
        buffer_add(out, data);
    else if (size > 0 && LZ4_decompress_safe(data.data, buffer_reserve(out, (size_t)size),
                                             (int)data.size, size) == size)
        out->size += (size_t)size;
    else
        state_fail(state, "a stored letter is damaged");
}

static bool join_chunk(void *argument, struct bytes key, struct bytes value) {
    (void)key;
    struct stream *stream = argument;
    struct shelf *shelf = stream->shelf;
    const Kith__Chunk *chunk =
        state_unpack(shelf->state, &kith__chunk__descriptor, value, &shelf->arena);
    if (chunk) add_chunk(shelf->state, stream->out, chunk);
    stream->rows++;
    arena_reset(&shelf->arena);
    return chunk != NULL;
}

/* Row by row: a scan visits every file of the store, which only many rows repay. */
static size_t read_log(struct shelf *shelf, const struct shard *shard, struct buffer *out) {
    for (struct stream stream = {shelf, out, 0};;) {
        struct row_key key = shard_row_key(shelf, shard, stream.rows);
        struct bytes row;
        if (!shelf->state->get(shelf->state, &forest_table, shelf->partition,
                               bytes_at(key.data, key.size), &shelf->arena, &row) ||
            !join_chunk(&stream, TOMBSTONE, row))
            return stream.rows;
    }
}

size_t shard_read_mail(struct shelf *shelf, const struct shard *shard, struct buffer *out) {
    struct stream stream = {shelf, out, 0};
    struct row_key rows = key_of(shelf, 'r', shard->lowest);
    state_scan(shelf->state, &mail_table, shelf->partition, bytes_at(rows.data, rows.size),
               join_chunk, &stream);
    return stream.rows;
}

/* Replaying a row can move a hub's whole list, so their number is bounded whatever their size. */
size_t shard_row_weight(const struct shard *shard) {
    return shard->snapshot_bytes / 128 + 128;
}

struct node *shard_add_node(struct shelf *shelf, struct shard *shard, struct node_key key,
                            struct bytes text) {
    struct node *node = node_new(&shard->heap, shelf->type, key, text);
    VEC_PUSH(&shard->nodes, node);
    map_put(&shard->node_by_key, key_digest(key))->pointer = node;
    return node;
}

void shard_weigh(struct shelf *shelf, struct shard *shard) {
    shelf->memory_bytes -= shard->memory_bytes;
    shard->memory_bytes = shard->heap.bytes + shard->nodes.capacity * sizeof *shard->nodes.items +
                          shard->node_by_key.capacity * sizeof *shard->node_by_key.slots;
    /* Shards come and go, which leaves the allocator with gaps. */
    shard->memory_bytes += shard->memory_bytes / 4 * 3;
    shelf->memory_bytes += shard->memory_bytes;
}

void shard_decode(struct shelf *shelf, struct shard *shard, struct bytes wire) {
    const Kith__ShardLog *log =
        state_unpack(shelf->state, &kith__shard_log__descriptor, wire, &shelf->arena);
    for (size_t i = 0; log && i < log->n_segments; i++)
        segment_replay(log->segments[i], shelf->type, &shard->nodes, &shard->heap);
    arena_reset(&shelf->arena);
    map_reserve(&shard->node_by_key, shard->nodes.count);
    VEC_EACH (node, &shard->nodes) {
        map_put(&shard->node_by_key, key_digest((*node)->key))->pointer = *node;
        shard->unreported += (*node)->unreported;
    }
    shard->loaded = true;
    shard->numbered = (uint32_t)shard->nodes.count;
    shard_weigh(shelf, shard);
}

void shard_load(struct shelf *shelf, struct shard *shard) {
    shelf->scratch.size = 0;
    shard->log_rows = read_log(shelf, shard, &shelf->scratch);
    shard_decode(shelf, shard, buffer_bytes(&shelf->scratch));
    shard->change_weight =
        shelf->scratch.size - shard->snapshot_bytes + shard->log_rows * shard_row_weight(shard);
}

void shard_unload(struct shelf *shelf, struct shard *shard) {
    heap_free(&shard->heap);
    VEC_FREE(&shard->nodes);
    VEC_FREE(&shard->due);
    map_free(&shard->node_by_key);
    buffer_free(&shard->changes);
    shard->unreported = 0;
    shard->loaded = false;
    shard_weigh(shelf, shard);
}
