/* Reads a file on a thread of its own, so that parsing goes on while the last batch commits. */
#pragma once

#include "base/arena.h"
#include "cli/tally.h"
#include "runtime/topology.h"

/* How much of a file has been read: a count of its records, and a hash of them all. */
struct bookmark {
    uint64_t records, hash;
};

struct feed_item {
    const struct topic *input; /* NULL for a rejected record */
    struct bytes value;
    const char *reason;
    uint64_t line;
};

struct feed_batch {
    struct arena arena;
    VEC(struct feed_item) items;
    size_t bytes;
    /* Up to the end of this batch. The tally leaves out what was skipped. */
    struct bookmark bookmark;
    struct tally tally;
    uint64_t done, total;
    /* Reading has ended, and no batch follows. */
    bool last;
};

struct feed_config {
    const char *path;
    const struct topology *topology;
    struct options options; /* the feed takes these over */
    /* If the file still starts with these records, they are skipped. */
    struct bookmark resume;
};

struct feed *feed_open(struct feed_config config);
/* Waits until a batch is full, reading has ended, or the time is up. It lasts until the next call.
 */
const struct feed_batch *feed_take(struct feed *feed, int wait_ms, size_t next_bytes_max);
/* From any thread: ends the present wait of feed_take(), or else the next. */
void feed_hurry(void *argument);
/* Logs the reader's notes, and fails if the reader did. Before the last batch, it abandons the
 * reader, which may be waiting on a pipe. */
MUST_USE bool feed_close(struct feed *feed, struct error *error);
