/* Reads crawl events, whatever their keys and partitions, and sends each to its page's host. */
#include "dataflow/operator.h"
#include "events/decoder.h"
#include "events/scale.h"
#include "forest/router.h"
#include "forest/topics.h"
#include "url/url.h"

struct crawl_router {
    struct decoder *decoder;
    struct router *router;
};

static void route_event(void *router, const void *event, const struct record *record) {
    router_route(router, event, record);
}

static void *crawl_router_open(struct task *task, void *view) {
    (void)view;
    struct crawl_router *self = NEW(struct crawl_router);
    self->router = router_open(task);
    self->decoder = decoder_open(task, route_event, self->router);
    return self;
}

static void crawl_router_on_record(void *self, const struct record *record) {
    decoder_run(((struct crawl_router *)self)->decoder, record);
}

static void crawl_router_after_batch(void *self) {
    router_flush(((struct crawl_router *)self)->router);
}

static void crawl_router_close(void *argument) {
    struct crawl_router *self = argument;
    decoder_close(self->decoder);
    router_close(self->router);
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
