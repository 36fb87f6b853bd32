/* Nodes, and the records that store them.
 *
 * A segment is a run of records, each of which sets a part of one node. A record starts, in
 * `numbers`, with the node's number in its shard. A node not seen before has 0 there, followed by
 * its host's place in `hosts` and the size of its text, and takes the next number. The rest of the
 * record is up to the node's type. */
#pragma once

#include "base/map.h"
#include "base/sort.h"
#include "forest/heap.h"
#include "forest/letter.h"
#include "proto/forest.pb-c.h"

/* The head of every node. Its text follows the node in memory. */
struct node {
    struct node_key key;
    uint32_t number; /* 0 until it has a record */
    uint32_t group;  /* the shelf's, while it sorts letters by node */
    uint16_t text_offset, text_size;
    bool unreported; /* it has changes that a sweep must pass on */
    bool due;        /* publish() is to be called before the commit */
};

static inline struct bytes node_text(const struct node *node) {
    return bytes_at((const char *)node + node->text_offset, node->text_size);
}

enum { PREFETCH_BYTES_MAX = 16 * CACHE_LINE_BYTES };

static inline void prefetch_bytes(const void *start, size_t size) {
    for (size_t at = 0; at < size && at < PREFETCH_BYTES_MAX; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
}

/* Zeroed, it is empty. */
struct segment_writer {
    struct buffer numbers, texts, hashes, tags, stamps;
    struct stamp last_stamp;
    VEC(uint64_t) hosts;
    uint32_t host_places[1024]; /* where a host with these low bits last was, if it still is */
    /* Of the shard that is being changed. */
    uint32_t nodes; /* numbered so far */
    bool muted;     /* it will be rewritten, so its changes need no records */
    struct heap *heap;
};

struct segment_reader {
    struct bytes numbers, texts, hashes, tags, stamps;
    struct stamp last_stamp;
    const Kith__Segment *segment;
    struct heap *heap;
};

struct forest;

struct node_type {
    size_t size;
    /* Where the id follows from the text, it is not stored. Otherwise NULL. */
    uint64_t (*id_of)(uint64_t host, struct bytes text);
    /* Applies letters in the order given, and logs what changed. A sweep gives none. */
    void (*receive)(struct forest *forest, struct node *node, const struct letter *letters,
                    size_t count);
    /* Asks for the memory that this letter will need. NULL stands for write(). */
    void (*prefetch)(const struct node *node, const struct letter *letter);
    void (*publish)(struct forest *forest, struct node *node);
    /* Logs the whole node, or nothing if it need not exist. */
    void (*write)(struct segment_writer *log, const struct node_type *type, struct node *node);
    void (*read)(struct segment_reader *log, struct node *node);
};

struct node *node_new(struct heap *heap, const struct node_type *type, struct node_key key,
                      struct bytes text);

void segment_begin_record(struct segment_writer *log, const struct node_type *type,
                          struct node *node);
void segment_add_host(struct segment_writer *log, uint64_t host);
size_t segment_size(const struct segment_writer *log);
/* Appends the records so far, if any, to a ShardLog, and starts a new segment. */
void segment_finish(struct segment_writer *log, struct buffer *out);
void segment_writer_free(struct segment_writer *log);

static inline uint64_t segment_take_host(struct segment_reader *log) {
    size_t place = wire_take(&log->numbers);
    INVARIANT(place < log->segment->n_hosts);
    return log->segment->hosts[place];
}

typedef VEC(struct node *) node_list;

/* Fills an empty `order` with the nodes' places, in the order of their keys. */
void nodes_sort(const node_list *nodes, keyed_list *order);

/* Applies a segment to a shard's nodes, which stand in the order of their numbers. */
void segment_replay(const Kith__Segment *segment, const struct node_type *type, node_list *nodes,
                    struct heap *heap);
