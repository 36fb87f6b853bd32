#include "forest/outbox.h"

#include "forest/topics.h"
#include "proto/forest.pb-c.h"

enum { RECORD_BYTES_USUAL = 64 << 10 };

struct outbox outbox_open(struct task *task) {
    return (struct outbox){task, NEW_ARRAY(struct buffer, task->state->partitions)};
}

void outbox_close(struct outbox *outbox) {
    for (uint32_t partition = 0; partition < outbox->task->state->partitions; partition++)
        buffer_free(&outbox->by_partition[partition]);
    free(outbox->by_partition);
}

static void send_letters(struct outbox *outbox, uint32_t partition) {
    struct buffer *waiting = &outbox->by_partition[partition];
    Kith__Letters message = KITH__LETTERS__INIT;
    message.letters = bytes_to_field(buffer_bytes(waiting));
    task_send(outbox->task, &letters_topic, partition, &message.base);
    waiting->size = 0;
}

struct buffer *outbox_for(struct outbox *outbox, uint64_t host) {
    uint32_t partition = state_partition(outbox->task->state, host);
    if (outbox->by_partition[partition].size >= RECORD_BYTES_USUAL) send_letters(outbox, partition);
    return &outbox->by_partition[partition];
}

void outbox_flush(struct outbox *outbox) {
    for (uint32_t partition = 0; partition < outbox->task->state->partitions; partition++) {
        if (outbox->by_partition[partition].size) send_letters(outbox, partition);
        buffer_free(&outbox->by_partition[partition]);
    }
}
