/* Sums what the forests and routers report, and publishes the total and the activity windows. */
#include "dataflow/operator.h"
#include "forest/topics.h"
#include "forest/totals.h"
#include "proto/forest.pb-c.h"

struct adder {
    struct task *task;
    struct totals *totals;
    struct arena arena;
};

static void *adder_open(struct task *task, void *view) {
    (void)view;
    struct adder *self = NEW(struct adder);
    *self = (struct adder){.task = task, .totals = totals_load(task->state)};
    return self;
}

static void adder_on_record(void *argument, const struct record *record) {
    struct adder *self = argument;
    const Kith__Totals *change =
        state_unpack(self->task->state, &kith__totals__descriptor, record->value, &self->arena);
    if (!change) return;
    struct bytes counts = bytes_of_field(change->counts);
    counts_take(&self->totals->counts, &counts);
    self->totals->counts_changed = true;
    windows_add(&self->totals->minutes, bytes_of_field(change->activity));
    windows_add(&self->totals->hours, bytes_of_field(change->activity));
    arena_reset(&self->arena);
}

static void adder_before_commit(void *argument) {
    struct adder *self = argument;
    if (self->totals->counts_changed) totals_put(self->totals, self->task);
}

static void adder_close(void *argument) {
    struct adder *self = argument;
    totals_free(self->totals);
    arena_free(&self->arena);
    free(self);
}

const struct operator_type totals_operator = {
    .name = "totals",
    .input = &totals_topic,
    .writes = TOPICS(&totals_table, &locality_topic),
    .open = adder_open,
    .on_record = adder_on_record,
    .before_commit = adder_before_commit,
    .close = adder_close,
};
