#include "events/foreign.h"

#include "base/limits.h"
#include "proto/events.pb-c.h"

enum {
    FRAME_BYTES = 5, /* a zero byte and the schema's id */
    /* protobuf-c merges the parts of a message by copying all the earlier ones each time. */
    MESSAGE_PARTS_MAX = 8,
    FIELDS_MAX = PAGE_LINKS_MAX + 1000,
    /* A record this small needs no guarding against either. */
    HARMLESS_BYTES_MAX = 1 << 10,
};

bool foreign_strip_framing(struct bytes *value, struct error *error) {
    if (!value->size || value->data[0]) return true; /* no message begins with a zero */
    if (value->size <= FRAME_BYTES) return FAIL(error, "the schema registry header is cut short");
    *value = bytes_after(*value, FRAME_BYTES);
    if (value->data[0] == '{') return true;
    /* Protobuf goes on with the message's place in its schema: a count and as many indexes, in
     * zigzag form. The topic says which message it is, wherever the producer's schema has it. */
    uint64_t count, index;
    bool whole = foreign_take_varint(value, &count) && count % 2 == 0;
    for (count /= 2; whole && count; count--) whole = foreign_take_varint(value, &index);
    return whole || FAIL(error, "the schema registry header is followed by no protobuf or JSON");
}

/* `payload` is empty unless the field is length-prefixed. */
static inline bool take_field(struct bytes *wire, unsigned *id, struct bytes *payload) {
    uint64_t tag, size;
    if (!foreign_take_varint(wire, &tag)) return false;
    *id = (unsigned)(tag >> 3);
    *payload = bytes_at(wire->data, 0);
    switch (tag & 7) {
    case PROTOBUF_C_WIRE_TYPE_VARINT: return foreign_take_varint(wire, &size);
    case PROTOBUF_C_WIRE_TYPE_64BIT: size = 8; break;
    case PROTOBUF_C_WIRE_TYPE_32BIT: size = 4; break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        if (!foreign_take_varint(wire, &size)) return false;
        *payload = bytes_at(wire->data, size);
        break;
    default: return false;
    }
    if (size > wire->size) return false;
    *wire = bytes_after(*wire, size);
    return true;
}

struct survey {
    struct arena *arena;
    struct bytes original;
    char *mended; /* a copy, made at the first NUL in a string */
    size_t fields, parts;
};

static void mend_string(struct survey *survey, struct bytes text) {
    if (!memchr(text.data, '\0', text.size)) return;
    if (!survey->mended) survey->mended = arena_text(survey->arena, survey->original);
    char *copy = survey->mended + (text.data - survey->original.data);
    for (size_t i = 0; i < text.size; i++)
        if (!copy[i]) copy[i] = '\xff';
}

static bool survey_message(struct survey *survey, const ProtobufCMessageDescriptor *type,
                           struct bytes wire) {
    bool has_zero = memchr(wire.data, '\0', wire.size);
    if (!has_zero && survey->original.size <= HARMLESS_BYTES_MAX) return true;
    while (wire.size) {
        unsigned id;
        struct bytes payload;
        if (!take_field(&wire, &id, &payload) || ++survey->fields > FIELDS_MAX) return false;
        /* The fields of events.proto are numbered from 1 without gaps. */
        if (id - 1 >= type->n_fields) continue;
        const ProtobufCFieldDescriptor *field = &type->fields[id - 1];
        INVARIANT(field->id == id);
        if (field->type == PROTOBUF_C_TYPE_STRING && has_zero) mend_string(survey, payload);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE &&
            (++survey->parts > MESSAGE_PARTS_MAX ||
             !survey_message(survey, field->descriptor, payload)))
            return false;
    }
    return true;
}

ProtobufCMessage *foreign_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                                 struct bytes wire, struct error *error) {
    struct survey survey = {.arena = arena, .original = wire};
    ProtobufCMessage *message = NULL;
    if (survey_message(&survey, type, wire))
        message =
            message_unpack(arena, type, survey.mended ? bytes_at(survey.mended, wire.size) : wire);
    if (survey.fields > FIELDS_MAX)
        error_set(error, "the record has more than the limit of %d links or items",
                  type == &kith__request__descriptor ? REQUEST_ITEMS_MAX : PAGE_LINKS_MAX);
    else if (!message)
        error_set(error, "neither a JSON object nor a protobuf %s", type->name);
    return message;
}
