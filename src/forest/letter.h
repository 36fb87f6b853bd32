/* A forest changes only by letters, each addressed to one node. They have one form in memory, on
 * the routed topic and in a shard's mailbox:
 *
 *     | size:4 | kind:1 | host:8 | id:8 | text | body ... |
 *
 * `text` is what the node needs if the letter creates it: a path, a directory or a host's name. */
#pragma once

#include "base/hash.h"
#include "dataflow/task.h"
#include "forest/wire.h"
#include "url/path.h"

/* Stored. Each line ends with the body. */
enum letter_kind {
    /* Events, for a page. All start with the host's name. */
    LETTER_LIST,      /* stamp, and targets in the order of their ids */
    LETTER_SEEN,      /* stamp */
    LETTER_GONE,      /* stamp */
    LETTER_NOT_FOUND, /* stamp */
    LETTER_REDIRECT,  /* stamp, where to */
    LETTER_LINKS,     /* a stamp and a target for each link event */
    /* From one page to another. */
    LETTER_INLINK, /* source id, tag, and if external the source's host and this host's name */

    LETTER_DIRECTORY = 16, /* the rest of a sample path, counts */

    LETTER_EDGES = 32, /* changes, as a run of edges */

    LETTER_HOST = 48,      /* first stamp, counts */
    LETTER_ACTIVITY,       /* minutes */
    LETTER_SHOW_DIRECTORY, /* to a host, which knows its name: a Directory message */
    LETTER_ALERT,          /* the same: an Alert message */
};

enum shelf_name { SHELF_PAGES, SHELF_DIRECTORIES, SHELF_EDGES, SHELF_HOSTS, SHELVES };

static inline enum shelf_name letter_shelf(enum letter_kind kind) {
    return (enum shelf_name)(kind / 16);
}

/* Nodes are ordered by host, so that a host's are one range. */
struct node_key {
    uint64_t host, id;
};

static inline bool key_before(struct node_key a, struct node_key b) {
    return ((unsigned __int128)a.host << 64 | a.id) < ((unsigned __int128)b.host << 64 | b.id);
}

static inline uint64_t page_id(uint64_t host, struct bytes path) {
    return hash_bytes(path, host);
}

struct letter {
    enum letter_kind kind;
    struct node_key to;
    struct bytes text, body;
};

/* Starts a letter, and returns the place that letter_end() needs once the body is added. */
static inline size_t letter_begin(struct buffer *out, enum letter_kind kind, struct node_key to,
                                  struct bytes text) {
    size_t start = out->size;
    buffer_extend(out, 5)[4] = (char)kind;
    wire_add_hash(out, to.host);
    wire_add_hash(out, to.id);
    wire_add_text(out, text);
    return start;
}

static inline void letter_end(struct buffer *out, size_t start) {
    uint32_t size = htole32((uint32_t)(out->size - start));
    memcpy(out->data + start, &size, sizeof size);
}

static inline struct letter letter_take(struct bytes *in) {
    uint32_t size;
    memcpy(&size, wire_take_bytes(in, sizeof size).data, sizeof size);
    struct bytes rest = wire_take_bytes(in, le32toh(size) - sizeof size);
    struct letter letter = {.kind = (enum letter_kind)wire_take_bytes(&rest, 1).data[0]};
    letter.to.host = wire_take_hash(&rest);
    letter.to.id = wire_take_hash(&rest);
    letter.text = wire_take_text(&rest);
    letter.body = rest;
    return letter;
}

/* When an event happened. Zeroed, there was none. */
struct stamp {
    int64_t time_ms;
    uint64_t order; /* the input position plus one, then two bits for the page's spelling */
};

/* Nothing is newer than itself, and anything is newer than no stamp. */
static inline bool stamp_newer(struct stamp a, struct stamp b) {
    if (!a.order || !b.order) return a.order != 0;
    return a.time_ms != b.time_ms ? a.time_ms > b.time_ms : a.order > b.order;
}

static inline unsigned stamp_spelling(struct stamp stamp) {
    return stamp.order & 3;
}

/* Written as the difference from `*previous`, which it then becomes. */
static inline void stamp_add(struct buffer *out, struct stamp *previous, struct stamp stamp) {
    wire_add_signed(out, (int64_t)((uint64_t)stamp.time_ms - (uint64_t)previous->time_ms));
    wire_add_signed(out, (int64_t)(stamp.order - previous->order));
    *previous = stamp;
}

static inline struct stamp stamp_take(struct bytes *in, struct stamp *previous) {
    previous->time_ms = (int64_t)((uint64_t)previous->time_ms + (uint64_t)wire_take_signed(in));
    previous->order += (uint64_t)wire_take_signed(in);
    return *previous;
}

/* A link's tag:  | tree distance | TAG_LIVE | TAG_STATIC | type:3 | */
enum { TAG_STATIC = 8, TAG_LIVE = 16, TAG_DISTANCE_SHIFT = 5 };

static inline enum link_type tag_type(uint32_t tag) {
    return (enum link_type)(tag & 7);
}

static inline uint32_t tag_distance(uint32_t tag) {
    return tag >> TAG_DISTANCE_SHIFT;
}

/* The far end of a link, in an event's letter. It is not TAG_LIVE if the event removes the link. */
struct target {
    struct node_key key;
    uint32_t tag;
    struct bytes host_name, path; /* the name only if it is external */
};

/* The key is left out: hashing the texts again costs less than storing and sending it. */
static inline void target_add(struct buffer *out, const struct target *target) {
    wire_add(out, target->tag);
    wire_add_text(out, target->path);
    if (tag_type(target->tag) == LINK_EXTERNAL) wire_add_text(out, target->host_name);
}

static inline struct target target_take(const struct state *state, struct bytes *in,
                                        uint64_t source_host) {
    struct target target = {.key.host = source_host, .tag = (uint32_t)wire_take(in)};
    target.path = wire_take_text(in);
    if (tag_type(target.tag) == LINK_EXTERNAL) {
        target.host_name = wire_take_text(in);
        target.key.host = state_hash(state, target.host_name);
    }
    target.key.id = page_id(target.key.host, target.path);
    return target;
}
