/* What the messages of events.proto have in common. */
#pragma once

#include "events/topics.h"

/* Gives the event this time if it has none. A request has no time. */
void event_default_time(ProtobufCMessage *event, int64_t time_ms);
