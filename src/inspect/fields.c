#include "inspect/fields.h"

#include <stdio.h>

const char *const not_of_a_host[] = {"hosts",
                                     "skipped",
                                     "graph",
                                     "static_graph",
                                     "directory",
                                     "pages_per_host",
                                     "directories_per_host",
                                     NULL};

static void add_fields(flat_fields *fields, const ProtobufCMessageDescriptor *type,
                       const struct flat_field *outer, const char *const *left_out) {
    for (const ProtobufCFieldDescriptor *step = type->fields; step < type->fields + type->n_fields;
         step++) {
        bool skipped = step->label == PROTOBUF_C_LABEL_REPEATED;
        for (const char *const *name = left_out; *name; name++)
            skipped |= !strcmp(*name, step->name);
        if (skipped) continue;
        struct flat_field field = *outer;
        INVARIANT(field.depth < FIELD_DEPTH_MAX);
        size_t size = strlen(field.name);
        snprintf(field.name + size, sizeof field.name - size, "%s%s", size ? "." : "", step->name);
        field.steps[field.depth++] = step;
        if (step->type == PROTOBUF_C_TYPE_MESSAGE)
            add_fields(fields, step->descriptor, &field, left_out);
        else
            VEC_PUSH(fields, field);
    }
}

flat_fields flat_fields_of(const ProtobufCMessageDescriptor *type, const char *const *left_out) {
    flat_fields fields = {0};
    add_fields(&fields, type, &(struct flat_field){0}, left_out);
    return fields;
}

/* NULL if a message on the way is not set. */
static const void *value_of(const struct flat_field *field, const ProtobufCMessage *message) {
    const char *at = (const char *)message;
    for (size_t i = 0; at && i + 1 < field->depth; i++)
        at = *(const char *const *)(at + field->steps[i]->offset);
    return at ? at + field->steps[field->depth - 1]->offset : NULL;
}

static ProtobufCType type_of(const struct flat_field *field) {
    return field->steps[field->depth - 1]->type;
}

bool flat_number(const struct flat_field *field, const ProtobufCMessage *message, double *number) {
    const void *value = value_of(field, message);
    if (!value) return false;
    switch (type_of(field)) {
    case PROTOBUF_C_TYPE_UINT32: *number = *(const uint32_t *)value; return true;
    case PROTOBUF_C_TYPE_UINT64: *number = (double)*(const uint64_t *)value; return true;
    case PROTOBUF_C_TYPE_DOUBLE: *number = *(const double *)value; return true;
    default: return false;
    }
}

/* A spreadsheet that splits at semicolons starts a cell after each, whatever the quotes say. */
static void add_text_cell(struct buffer *out, const char *text) {
    bool quoted = text[strcspn(text, ",\"\r\n")];
    if (quoted) buffer_add_char(out, '"');
    while (*text) {
        if (strchr("=+-@\t\r", *text)) buffer_add_char(out, '\'');
        size_t size = strcspn(text, ";\"");
        if (text[size]) size++;
        buffer_add(out, bytes_at(text, size));
        text += size;
        if (text[-1] == '"') buffer_add_char(out, '"');
    }
    if (quoted) buffer_add_char(out, '"');
}

static void add_number_cell(struct buffer *out, double number) {
    if (number >= 0 && number < 10 && number == (int)number)
        buffer_add_char(out, (char)('0' + (int)number));
    else
        buffer_printf(out, "%.15g", number);
}

void flat_add_csv_header(struct buffer *out, const flat_fields *fields) {
    VEC_EACH (field, fields)
        buffer_printf(out, "%s%s", field == fields->items ? "" : ",", field->name);
    buffer_add_char(out, '\n');
}

void flat_add_csv_row(struct buffer *out, const flat_fields *fields,
                      const ProtobufCMessage *message) {
    VEC_EACH (field, fields) {
        if (field != fields->items) buffer_add_char(out, ',');
        const void *value = value_of(field, message);
        double number;
        if (flat_number(field, message, &number))
            add_number_cell(out, number);
        else if (value && type_of(field) == PROTOBUF_C_TYPE_STRING)
            add_text_cell(out, *(char *const *)value);
        else if (value && type_of(field) == PROTOBUF_C_TYPE_BOOL)
            buffer_add(out, bytes_of(*(const protobuf_c_boolean *)value ? "true" : "false"));
    }
    buffer_add_char(out, '\n');
}
