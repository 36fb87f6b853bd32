#include "recommender/routing.h"

void *routing_open(struct task *task, event_handler *handle) {
    return decoder_open(task, handle, task);
}

void routing_on_record(void *self, const struct record *record) {
    decoder_run(self, record);
}

void routing_close(void *self) {
    decoder_close(self);
}

void routing_send(struct task *task, const char *id, const Kith__UserRecord *routed) {
    uint32_t partition = state_partition(task->state, state_hash(task->state, bytes_of(id)));
    task_send(task, &by_user_topic, partition, &routed->base);
}
