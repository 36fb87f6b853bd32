/* A shelf holds one partition's nodes of one type, in the order of their keys, cut into shards.
 * Small hosts share a shard and a large one spans many, so neither costs more than its size.
 *
 *     shard:   head row | log rows: snapshot, changes, changes ... | mail rows: letters ...
 *
 * RocksDB and Kafka charge by the record, so a commit adds one row to each shard that it touched.
 * When the changes outweigh the snapshot, the shard is written anew, and split if it has grown.
 * A shard is read whole. If it is not in memory, its letters can wait in its mail rows. */
#pragma once

#include "forest/segment.h"

struct shard {
    struct node_key lowest;
    /* As in the head row. */
    size_t snapshot_bytes;
    bool has_mail, has_unreported, head_changed;

    /* Letters not yet applied or stored. */
    struct buffer inbox;
    bool ready; /* it is on its shelf's list of those with new letters */
    size_t mail_rows, mail_bytes;
    bool mail_uncounted; /* as after a restart */

    /* The rest is set while it is loaded. */
    bool loaded;
    struct heap heap;
    node_list nodes, due;
    struct map node_by_key;
    uint32_t numbered, unreported;
    size_t memory_bytes;
    size_t log_rows, change_weight;
    struct buffer changes; /* a ShardLog not yet stored */
    bool unlogged;         /* it has changes beyond those, and must be rewritten */

    /* The scheduler's. */
    bool touched, sealed;
    uint64_t last_use, rests_until; /* in commits */
};

struct shelf_entry {
    struct node_key lowest;
    struct shard *shard;
};

struct shelf {
    struct state *state;
    uint32_t partition;
    enum shelf_name name;
    const struct node_type *type;
    VEC(struct shelf_entry) entries;
    size_t memory_bytes;
    size_t unfinished; /* shards with mail or unreported nodes */
    struct buffer scratch;
    struct arena arena;
};

/* Reads the heads. A shelf always has a first shard, which starts at the lowest key. */
struct shelf shelf_open(struct state *state, uint32_t partition, enum shelf_name name);
void shelf_close(struct shelf *shelf);

/* The place in `entries` of the shard that holds the key. */
static inline size_t shelf_place(const struct shelf *shelf, struct node_key key) {
    size_t first = 0;
    for (size_t count = shelf->entries.count; count > 1; count -= count / 2)
        first += key_before(key, shelf->entries.items[first + count / 2].lowest) ? 0 : count / 2;
    return first;
}

static inline struct shard *shelf_shard(const struct shelf *shelf, struct node_key key) {
    return shelf->entries.items[shelf_place(shelf, key)].shard;
}

/* Adds an empty shard, whose head is still to be written. */
struct shard *shelf_add_shard(struct shelf *shelf, struct node_key lowest);

/* Reads the committed log. Its mail stays unread. */
void shard_load(struct shelf *shelf, struct shard *shard);
/* The same from a ShardLog at hand. */
void shard_decode(struct shelf *shelf, struct shard *shard, struct bytes wire);
void shard_unload(struct shelf *shelf, struct shard *shard);

static inline uint64_t key_digest(struct node_key key) {
    return key.host * 0x9e3779b97f4a7c15U + key.id;
}

static inline void shard_prefetch_slot(const struct shard *shard, struct node_key key) {
    const struct map *map = &shard->node_by_key;
    if (map->slots)
        __builtin_prefetch(&map->slots[hash_number(key_digest(key)) & (map->capacity - 1)]);
}

static inline struct node *shard_find(const struct shard *shard, struct node_key key) {
    union map_value *found = map_find(&shard->node_by_key, key_digest(key));
    return found ? found->pointer : NULL;
}

struct node *shard_add_node(struct shelf *shelf, struct shard *shard, struct node_key key,
                            struct bytes text);
/* Brings memory_bytes up to date. */
void shard_weigh(struct shelf *shelf, struct shard *shard);
void shard_set_flags(struct shelf *shelf, struct shard *shard, bool has_mail, bool has_unreported);

/* The key of a shard's head, of all its rows in a table, or of one row. */
struct row_key {
    char data[26];
    size_t size;
};

struct row_key shard_head_key(const struct shelf *shelf, const struct shard *shard);
struct row_key shard_row_key(const struct shelf *shelf, const struct shard *shard, size_t row);
/* Appends the letters in the shard's mail rows, and returns how many rows there are. */
size_t shard_read_mail(struct shelf *shelf, const struct shard *shard, struct buffer *out);
/* What one more row of changes counts for, beyond its bytes. */
size_t shard_row_weight(const struct shard *shard);
