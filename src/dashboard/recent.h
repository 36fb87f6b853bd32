/* The newest records of a topic that is a log. Zeroed, it is empty. */
#pragma once

#include "base/message.h"

enum { RECENT_KEPT = 100 };

struct recent {
    uint64_t seen;
    size_t count;
    struct recent_record {
        int64_t time_ms;
        struct bytes wire;
    } newest_first[RECENT_KEPT];
};

/* Partitions are read side by side, so times come in any order. */
void recent_add(struct recent *recent, int64_t time_ms, struct bytes wire);
/* An array of `count` messages, in the arena. */
void *recent_list(const struct recent *recent, const ProtobufCMessageDescriptor *type,
                  struct arena *arena);
void recent_free(struct recent *recent);
