#include "events/event.h"

void event_default_time(ProtobufCMessage *event, int64_t time_ms) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(event->descriptor, "time_ms");
    if (!field) return;
    uint32_t *set_field = (uint32_t *)((char *)event + field->quantifier_offset);
    if (*set_field) return;
    *set_field = field->id;
    *(int64_t *)((char *)event + field->offset) = time_ms;
}
