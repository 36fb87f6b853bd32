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
static inline char *event_text(struct arena *arena, struct bytes text) {
    enum { SHORT_BYTES = 16 }; /* most ids, for which a call costs more than the copy */
    if (text.size > SHORT_BYTES && !memchr(text.data, '\0', text.size))
        return arena_text(arena, text);
    char *copy = arena_alloc(arena, text.size + 1);
    for (size_t i = 0; i < text.size; i++) copy[i] = (char)(text.data[i] ? text.data[i] : '\xff');
    copy[text.size] = '\0';
    return copy;
}

/* The event as users write it, on one line. Reading that gives the same event. */
void event_add_json(struct buffer *out, const ProtobufCMessage *event);
