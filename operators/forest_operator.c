/* Keeps the forests of one partition's hosts, and publishes their counters, edges and alerts. */
#include "dataflow/operator.h"
#include "forest/forest.h"
#include "forest/topics.h"
#include "hosts/table.h"
#include "proto/forest.pb-c.h"
#include "url/url.h"

struct keeper {
    struct state *state;
    struct forest *forest;
    struct arena arena;
};

static struct forest *forest_of(const void *self) {
    return ((const struct keeper *)self)->forest;
}

static void *keeper_open(struct task *task, void *view) {
    (void)view;
    struct keeper *self = NEW(struct keeper);
    *self = (struct keeper){.state = task->state, .forest = forest_open(task)};
    return self;
}

static void keeper_on_record(void *argument, const struct record *record) {
    struct keeper *self = argument;
    const Kith__Letters *message =
        state_unpack(self->state, &kith__letters__descriptor, record->value, &self->arena);
    if (message) forest_accept(self->forest, bytes_of_field(message->letters));
    arena_reset(&self->arena);
}

static void keeper_after_batch(void *self) {
    forest_deliver(forest_of(self));
}

static size_t keeper_backlog(const void *self) {
    return forest_backlog(forest_of(self));
}

static void keeper_work(void *self) {
    forest_work(forest_of(self));
}

static void keeper_after_work(void *self) {
    forest_pass_on(forest_of(self));
}

static void keeper_before_commit(void *self) {
    forest_store(forest_of(self));
}

static size_t keeper_cache_bytes(const void *self) {
    return forest_cache_bytes(forest_of(self));
}

static void keeper_after_commit(void *self, size_t keep_bytes) {
    forest_committed(forest_of(self), keep_bytes);
}

static void keeper_close(void *argument) {
    struct keeper *self = argument;
    forest_close(self->forest);
    arena_free(&self->arena);
    free(self);
}

const struct operator_type forest_operator = {
    .name = "forest",
    .input = &letters_topic,
    .writes = TOPICS(&letters_topic, &totals_topic, &forest_table, &mail_table, &host_graph_table,
                     &locality_topic, &alerts_topic),
    .options = OPTION_TABLES(url_options, forest_options),
    .open = keeper_open,
    .on_record = keeper_on_record,
    .after_batch = keeper_after_batch,
    .backlog = keeper_backlog,
    .work = keeper_work,
    .after_work = keeper_after_work,
    .before_commit = keeper_before_commit,
    .cache_bytes = keeper_cache_bytes,
    .after_commit = keeper_after_commit,
    .close = keeper_close,
};
