#include "events/event.h"

/* Where a message keeps its time. */
struct time_field {
    uint32_t *is_set;
    int64_t *ms;
    uint32_t id;
};

#define TIME_FIELD(message, id)                                                                    \
    ((struct time_field){(uint32_t *)&(message).time_case, &(message).time_ms, (id)})

static inline struct time_field time_field_of(const ProtobufCMessage *message) {
    union event *event = (union event *)message;
    if (message->descriptor == &kith__rating_event__descriptor)
        return TIME_FIELD(event->rating, KITH__RATING_EVENT__TIME_TIME_MS);
    if (message->descriptor == &kith__crawl_event__descriptor)
        return TIME_FIELD(event->crawl, KITH__CRAWL_EVENT__TIME_TIME_MS);
    if (message->descriptor == &kith__seed_event__descriptor)
        return TIME_FIELD(event->seed, KITH__SEED_EVENT__TIME_TIME_MS);
    return (struct time_field){0};
}

bool event_time(const ProtobufCMessage *event, int64_t *time_ms) {
    struct time_field field = time_field_of(event);
    if (!field.is_set || !*field.is_set) return false;
    *time_ms = *field.ms;
    return true;
}

void event_default_time(ProtobufCMessage *event, int64_t time_ms) {
    struct time_field field = time_field_of(event);
    if (!field.is_set || *field.is_set) return;
    *field.is_set = field.id;
    *field.ms = time_ms;
}
