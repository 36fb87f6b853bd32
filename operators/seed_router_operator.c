/* Reads seed events, and sends each to the closeness task that owns its host. */
#include "dataflow/operator.h"
#include "events/decoder.h"
#include "events/scale.h"
#include "hosts/topics.h"

struct seed_router {
    struct task *task;
    struct decoder *decoder;
    struct url_parser *parser;
};

static void route_event(void *argument, const void *message, const struct record *record) {
    const struct seed_router *self = argument;
    const Kith__SeedEvent *event = message;
    struct bytes host;
    struct error error;
    if (!seed_parse(self->parser, event->seed, &host, &error)) {
        task_reject(self->task, record, "%s", error.text);
        return;
    }
    Kith__Seed change = KITH__SEED__INIT;
    change.host = memory_text(host);
    change.event = event->deleted ? KITH__SEED__EVENT__DELETED : KITH__SEED__EVENT__ADDED;
    change.time_ms = event->time_ms;
    change.position = record->position;
    const struct state *state = self->task->state;
    task_send(self->task, &seed_changes_topic, state_partition(state, state_hash(state, host)),
              &change.base);
    free(change.host);
}

static void *seed_router_open(struct task *task, void *view) {
    (void)view;
    struct seed_router *self = NEW(struct seed_router);
    self->task = task;
    self->parser = url_parser_open(task->state->options);
    self->decoder = decoder_open(task, route_event, self);
    return self;
}

static void seed_router_on_record(void *self, const struct record *record) {
    decoder_run(((struct seed_router *)self)->decoder, record);
}

static void seed_router_close(void *argument) {
    struct seed_router *self = argument;
    decoder_close(self->decoder);
    url_parser_close(self->parser);
    free(self);
}

const struct operator_type seed_router_operator = {
    .name = "seed_router",
    .input = &seeds_topic,
    .writes = TOPICS(&seed_changes_topic),
    .options = OPTION_TABLES(url_options, decoder_options, scale_options),
    .open = seed_router_open,
    .on_record = seed_router_on_record,
    .close = seed_router_close,
};
