/* Reads crawl events, whatever their keys and partitions, and sends each to its page's host. */
#include "dataflow/operator.h"
#include "events/decoder.h"
#include "events/scale.h"
#include "forest/router.h"
#include "forest/topics.h"
#include "url/url.h"

struct crawl_router {
    struct task *task;
    struct decoder *decoder;
    struct crawl_event event;
    struct router *router;
};

static void route_message(void *argument, const void *message, const struct record *record) {
    struct crawl_router *self = argument;
    crawl_event_borrow(&self->event, message);
    router_route(self->router, &self->event, record);
}

static void *crawl_router_open(struct task *task, void *view) {
    (void)view;
    struct crawl_router *self = NEW(struct crawl_router);
    self->task = task;
    self->router = router_open(task);
    self->decoder = decoder_open(task, route_message, self);
    return self;
}

static void crawl_router_on_record(void *argument, const struct record *record) {
    struct crawl_router *self = argument;
    if (crawl_event_scan(&self->event, record, self->task->now_ms))
        router_route(self->router, &self->event, record);
    else
        decoder_run(self->decoder, record);
}

static void crawl_router_after_batch(void *self) {
    router_flush(((struct crawl_router *)self)->router);
}

static void crawl_router_close(void *argument) {
    struct crawl_router *self = argument;
    decoder_close(self->decoder);
    router_close(self->router);
    VEC_FREE(&self->event.links);
    free(self);
}

const struct operator_type crawl_router_operator = {
    .name = "crawl_router",
    .input = &crawl_topic,
    .writes = TOPICS(&letters_topic, &totals_topic),
    .options = OPTION_TABLES(url_options, decoder_options, scale_options),
    .open = crawl_router_open,
    .on_record = crawl_router_on_record,
    .after_batch = crawl_router_after_batch,
    .close = crawl_router_close,
};
