#include "json/writer.h"

#include <inttypes.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <unistr.h>

void json_add_string(struct buffer *out, struct bytes text) {
    buffer_add_char(out, '"');
    while (text.size) {
        ucs4_t point;
        int length = u8_mbtouc(&point, (const uint8_t *)text.data, text.size);
        if (point == '"' || point == '\\')
            buffer_printf(out, "\\%c", (char)point);
        else if (point < 0x20 || (point >= 0x7f && point <= 0x9f) || point == 0xfffd)
            buffer_printf(out, "\\u%04x", point);
        else
            buffer_add(out, bytes_at(text.data, (size_t)length));
        text = bytes_after(text, (size_t)length);
    }
    buffer_add_char(out, '"');
}

/* The short form if it reads back as the same value, else enough digits for any. */
static void add_real(struct buffer *out, double value, bool single) {
    char text[32] = "null";
    if (isfinite(value)) {
        snprintf(text, sizeof text, "%.*g", single ? 7 : 15, value);
        if (single ? strtof(text, NULL) != (float)value : strtod(text, NULL) != value)
            snprintf(text, sizeof text, "%.*g", single ? 9 : 17, value);
    }
    buffer_add(out, bytes_of(text));
}

static void add_base64(struct buffer *out, const ProtobufCBinaryData *field) {
    buffer_add_char(out, '"');
    uint8_t *room = (uint8_t *)buffer_reserve(out, field->len / 3 * 4 + 5);
    out->size += (size_t)EVP_EncodeBlock(room, field->data, (int)field->len);
    buffer_add_char(out, '"');
}

static void add_enum(struct buffer *out, const ProtobufCEnumDescriptor *type, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    if (value)
        json_add_string(out, bytes_of(value->name));
    else
        buffer_printf(out, "%d", number);
}

/* Returns the value's size in memory, which is the step to an array's next one. */
static size_t add_value(struct buffer *out, const ProtobufCFieldDescriptor *field, const void *at) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32: buffer_printf(out, "%" PRId32, *(const int32_t *)at); return 4;
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32: buffer_printf(out, "%" PRIu32, *(const uint32_t *)at); return 4;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64: buffer_printf(out, "%" PRId64, *(const int64_t *)at); return 8;
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64: buffer_printf(out, "%" PRIu64, *(const uint64_t *)at); return 8;
    case PROTOBUF_C_TYPE_FLOAT: add_real(out, *(const float *)at, true); return sizeof(float);
    case PROTOBUF_C_TYPE_DOUBLE: add_real(out, *(const double *)at, false); return sizeof(double);
    case PROTOBUF_C_TYPE_BOOL:
        buffer_add(out, bytes_of(*(const protobuf_c_boolean *)at ? "true" : "false"));
        return sizeof(protobuf_c_boolean);
    case PROTOBUF_C_TYPE_ENUM:
        add_enum(out, field->descriptor, *(const int *)at);
        return sizeof(int);
    case PROTOBUF_C_TYPE_STRING:
        json_add_string(out, bytes_of(*(char *const *)at ? *(char *const *)at : ""));
        return sizeof(char *);
    case PROTOBUF_C_TYPE_BYTES: add_base64(out, at); return sizeof(ProtobufCBinaryData);
    default: json_add_message(out, *(ProtobufCMessage *const *)at); return sizeof(void *);
    }
}

static void add_array(struct buffer *out, const ProtobufCFieldDescriptor *field, const char *items,
                      size_t count) {
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) buffer_add_char(out, ',');
        items += add_value(out, field, items);
    }
    buffer_add_char(out, ']');
}

void json_add_message(struct buffer *out, const ProtobufCMessage *message) {
    buffer_add_char(out, '{');
    size_t start = out->size;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *at = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
            *(const uint32_t *)quantifier != field->id)
            continue;
        if (!repeated && field->type == PROTOBUF_C_TYPE_MESSAGE && !*(void *const *)at) continue;
        if (out->size > start) buffer_add_char(out, ',');
        json_add_string(out, bytes_of(field->name));
        buffer_add_char(out, ':');
        if (repeated)
            add_array(out, field, *(char *const *)at, *(const size_t *)quantifier);
        else
            add_value(out, field, at);
    }
    buffer_add_char(out, '}');
}
