/* A message as one flat row: its single-valued fields, and those of the messages in it, under
 * names such as "links.up". */
#pragma once

#include "base/message.h"

enum { FIELD_DEPTH_MAX = 6 };

struct flat_field {
    char name[96];
    const ProtobufCFieldDescriptor *steps[FIELD_DEPTH_MAX];
    size_t depth;
};

typedef VEC(struct flat_field) flat_fields;

/* `left_out` is a NULL-terminated list of fields to skip, with all that is in them. */
flat_fields flat_fields_of(const ProtobufCMessageDescriptor *type, const char *const *left_out);

/* False if the field is text, or a message on the way to it is not set. */
bool flat_number(const struct flat_field *field, const ProtobufCMessage *message, double *number);

/* Each adds one line of CSV. No text is left such that a spreadsheet would run it. */
void flat_add_csv_header(struct buffer *out, const flat_fields *fields);
void flat_add_csv_row(struct buffer *out, const flat_fields *fields,
                      const ProtobufCMessage *message);

/* The fields of a Locality that the record of a host never has. */
extern const char *const not_of_a_host[];
