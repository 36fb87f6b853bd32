/* The one validation of events, for files and topics alike. */
#pragma once

#include "events/event.h"
#include "events/scale.h"

enum { TITLE_BYTES_MAX = 4 << 10 };

struct event_rules {
    int64_t now_ms;
    bool has_scale;
    struct scale scale;
};

/* Takes --scale from the options, if they have one. */
struct event_rules event_rules_of(const struct options *options, int64_t now_ms);

/* Whether the event has a shape of events.proto, is UTF-8, and is within the limits. It replaces
 * unreadable links, and drops what a deletion makes void. URLs are not parsed here. */
MUST_USE bool event_check(ProtobufCMessage *event, const struct event_rules *rules,
                          struct error *error);
/* The part of that which concerns its time. */
MUST_USE bool event_check_time(int64_t time_ms, int64_t now_ms, struct error *error);
