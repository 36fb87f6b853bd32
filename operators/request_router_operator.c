/* Sends each request to the partition that owns its user. */
#include "dataflow/operator.h"
#include "events/scale.h"
#include "recommender/routing.h"

static void route(void *argument, const void *request, const struct record *record) {
    struct task *task = argument;
    Kith__UserRecord routed = KITH__USER_RECORD__INIT;
    routed.kind = KITH__USER_RECORD__KIND__REQUEST;
    routed.request = (Kith__Request *)request;
    if (kith__user_record__get_packed_size(&routed) > ROW_BYTES_MAX)
        task_reject(task, record, "the request is larger than the limit of %d bytes",
                    ROW_BYTES_MAX);
    else
        routing_send(task, routed.request->user, &routed);
}

static void *request_router_open(struct task *task, void *view) {
    (void)view;
    return routing_open(task, route);
}

const struct operator_type request_router_operator = {
    .name = "request_router",
    .input = &requests_topic,
    .writes = TOPICS(&by_user_topic),
    .options = OPTION_TABLES(decoder_options, scale_options),
    .open = request_router_open,
    .on_record = routing_on_record,
    .close = routing_close,
};
