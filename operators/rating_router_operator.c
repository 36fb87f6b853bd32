/* Sends each rating event to the partition that owns its user. */
#include <float.h>
#include <math.h>

#include "dataflow/operator.h"
#include "events/scale.h"
#include "recommender/routing.h"

static Kith__UserRecord__Kind kind_of(const Kith__RatingEvent *event) {
    if (!*event->item) return KITH__USER_RECORD__KIND__ERASE_USER;
    if (!*event->user)
        return event->deleted ? KITH__USER_RECORD__KIND__ERASE_ITEM
                              : KITH__USER_RECORD__KIND__TITLE;
    if (event->hidden)
        return event->deleted ? KITH__USER_RECORD__KIND__UNHIDE : KITH__USER_RECORD__KIND__HIDE;
    return event->deleted ? KITH__USER_RECORD__KIND__UNRATE : KITH__USER_RECORD__KIND__RATE;
}

static void route(void *argument, const void *decoded, const struct record *record) {
    struct task *task = argument;
    const Kith__RatingEvent *event = decoded;
    Kith__UserRecord routed = KITH__USER_RECORD__INIT;
    routed.kind = kind_of(event);
    routed.user = event->user;
    routed.item = event->item;
    routed.title = event->title;
    routed.time_ms = event->time_ms;
    routed.from_file = record->file != NULL;
    if (routed.kind == KITH__USER_RECORD__KIND__RATE) {
        if (fabs(event->rating) > FLT_MAX) {
            task_reject(task, record, "the rating is beyond the limit of %g", FLT_MAX);
            return;
        }
        routed.rating = (float)event->rating;
    }
    if (routed.kind == KITH__USER_RECORD__KIND__ERASE_ITEM)
        for (uint32_t partition = 0; partition < task->state->partitions; partition++)
            task_send(task, &by_user_topic, partition, &routed.base);
    else
        routing_send(task, *event->user ? event->user : event->item, &routed);
}

static void *rating_router_open(struct task *task, void *view) {
    (void)view;
    return routing_open(task, route);
}

const struct operator_type rating_router_operator = {
    .name = "rating_router",
    .input = &ratings_topic,
    .writes = TOPICS(&by_user_topic),
    .options = OPTION_TABLES(decoder_options, scale_options),
    .open = rating_router_open,
    .on_record = routing_on_record,
    .close = routing_close,
};
