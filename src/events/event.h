/* What the messages of events.proto have in common. */
#pragma once

#include "events/topics.h"

/* Room for any of them. `base.descriptor` says which it is. */
union event {
    ProtobufCMessage base;
    Kith__CrawlEvent crawl;
    Kith__RatingEvent rating;
    Kith__Request request;
    Kith__SeedEvent seed;
};

/* False if it has none. A request has no time. */
bool event_time(const ProtobufCMessage *event, int64_t *time_ms);
/* Gives the event this time if it has none. */
void event_default_time(ProtobufCMessage *event, int64_t time_ms);

/* Outside text as a field's value. A NUL would cut it short, so that becomes a byte which
 * event_check() refuses. */
char *event_text(struct arena *arena, struct bytes text);

/* The event as users write it, on one line. Reading that gives the same event. */
void event_add_json(struct buffer *out, const ProtobufCMessage *event);
