#include "json/parse_message.h"

#include <math.h>
#include <openssl/evp.h>

#include "json/reader.h"
#include "json/writer.h"

static void *to_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const struct json *object);

static ProtobufCBinaryData from_base64(struct arena *arena, struct bytes text) {
    uint8_t *data = arena_alloc(arena, text.size);
    int size = EVP_DecodeBlock(data, (const uint8_t *)text.data, (int)text.size);
    for (size_t end = text.size; end && text.data[end - 1] == '='; end--) size--;
    return (ProtobufCBinaryData){size > 0 ? (size_t)size : 0, data};
}

static int to_enum(const ProtobufCEnumDescriptor *type, const char *text) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value_by_name(type, text);
    return value ? value->value : (int)strtol(text, NULL, 10);
}

#define STORE(type, value) (*(type *)at = (value), sizeof(type))

/* Returns the value's size in memory, which is the step to an array's next one. */
static size_t store_value(struct arena *arena, const ProtobufCFieldDescriptor *field,
                          const struct json *value, void *at) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return STORE(void *, to_message(arena, field->descriptor, value));
    char *text = arena_text(arena, value->text);
    double real = value->type == JSON_NULL ? NAN : strtod(text, NULL);
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: return STORE(float, (float)real);
    case PROTOBUF_C_TYPE_DOUBLE: return STORE(double, real);
    case PROTOBUF_C_TYPE_BOOL: return STORE(protobuf_c_boolean, *text == 't');
    case PROTOBUF_C_TYPE_ENUM: return STORE(int, to_enum(field->descriptor, text));
    case PROTOBUF_C_TYPE_STRING: return STORE(char *, text);
    case PROTOBUF_C_TYPE_BYTES: return STORE(ProtobufCBinaryData, from_base64(arena, value->text));
    /* strtoull() wraps a negative number round, which gives a signed field its bits. */
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64: return STORE(uint64_t, strtoull(text, NULL, 10));
    default: return STORE(uint32_t, (uint32_t)strtoull(text, NULL, 10));
    }
}

static void store_field(struct arena *arena, const ProtobufCFieldDescriptor *field,
                        const struct json *value, char *message) {
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        store_value(arena, field, value, message + field->offset);
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            *(uint32_t *)(message + field->quantifier_offset) = field->id;
        return;
    }
    size_t count = 0;
    for (const struct json *item = value->first; item; item = item->next) count++;
    char *at = arena_alloc(arena, count * sizeof(ProtobufCBinaryData)); /* the largest value */
    *(void **)(message + field->offset) = at;
    *(size_t *)(message + field->quantifier_offset) = count;
    for (const struct json *item = value->first; item; item = item->next)
        at += store_value(arena, field, item, at);
}

static void *to_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const struct json *object) {
    void *message = arena_alloc(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    for (const struct json *member = object->first; member; member = member->next) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(type, arena_text(arena, member->key));
        if (field) store_field(arena, field, member, message);
    }
    return message;
}

/* No protobuf record starts with a brace, which would open a group. */
static bool looks_like_json(struct bytes record) {
    return bytes_start_with(record, bytes_of("{"));
}

void *json_or_wire_to_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                              struct bytes record) {
    if (!looks_like_json(record)) return message_unpack(arena, type, record);
    struct json_parser *parser = json_parser_open();
    struct error ignored;
    const struct json *object = json_parse(parser, record, &ignored);
    void *message = object ? to_message(arena, type, object) : NULL;
    json_parser_close(parser);
    return message;
}

static void add_tree(struct buffer *out, const struct json *value) {
    if (value->type == JSON_STRING) {
        json_add_string(out, value->text);
    } else if (value->type == JSON_OBJECT || value->type == JSON_ARRAY) {
        bool is_object = value->type == JSON_OBJECT;
        buffer_add_char(out, is_object ? '{' : '[');
        for (const struct json *item = value->first; item; item = item->next) {
            if (is_object) {
                json_add_string(out, item->key);
                buffer_add_char(out, ':');
            }
            add_tree(out, item);
            if (item->next) buffer_add_char(out, ',');
        }
        buffer_add_char(out, is_object ? '}' : ']');
    } else {
        buffer_add(out, value->type == JSON_NULL ? bytes_of("null") : value->text);
    }
}

bool json_add_minified(struct buffer *out, struct bytes text) {
    if (!looks_like_json(text)) return false;
    struct json_parser *parser = json_parser_open();
    struct error ignored;
    const struct json *object = json_parse(parser, text, &ignored);
    if (object) add_tree(out, object);
    json_parser_close(parser);
    return object != NULL;
}
