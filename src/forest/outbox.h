/* Letters on their way to other tasks, many to a record. */
#pragma once

#include "base/buffer.h"
#include "dataflow/task.h"

struct outbox {
    struct task *task;
    struct buffer *by_partition;
};

/* A routed record holds 30 MB. */
enum { LETTER_BYTES_MAX = 28 << 20 };

struct outbox outbox_open(struct task *task);
void outbox_close(struct outbox *outbox);
/* Where to write the next letter for this host. All earlier ones must have ended. */
struct buffer *outbox_for(struct outbox *outbox, uint64_t host);
void outbox_flush(struct outbox *outbox);
