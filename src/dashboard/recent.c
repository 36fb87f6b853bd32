#include "dashboard/recent.h"

void recent_add(struct recent *recent, int64_t time_ms, struct bytes wire) {
    struct recent_record *all = recent->newest_first;
    recent->seen++;
    size_t at = 0;
    while (at < recent->count && all[at].time_ms > time_ms) at++;
    if (at == RECENT_KEPT) return;
    if (recent->count == RECENT_KEPT) free((char *)all[--recent->count].wire.data);
    memmove(all + at + 1, all + at, (recent->count++ - at) * sizeof *all);
    all[at] = (struct recent_record){time_ms, {memory_text(wire), wire.size}};
}

void *recent_list(const struct recent *recent, const ProtobufCMessageDescriptor *type,
                  struct arena *arena) {
    void **messages = ARENA_ARRAY(arena, void *, recent->count);
    for (size_t i = 0; i < recent->count; i++)
        messages[i] = message_unpack(arena, type, recent->newest_first[i].wire);
    return messages;
}

void recent_free(struct recent *recent) {
    while (recent->count) free((char *)recent->newest_first[--recent->count].wire.data);
    recent->seen = 0;
}
