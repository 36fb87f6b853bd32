/* What the generators of synthetic events share. */
#pragma once

#include "base/message.h"
#include "base/options.h"

/* --seed. The same seed and options give the same stream. */
extern const struct option_spec stream_options[];

/* Takes a message of events.proto, which lasts until it returns. Returns whether to go on. */
typedef bool stream_sink(void *argument, ProtobufCMessage *event);
