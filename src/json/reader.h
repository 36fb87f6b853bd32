/* JSON in: one object at a time, as a tree. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "json/type.h"

enum { JSON_VALUES_MAX = 2000000 };

struct json {
    enum json_type type;
    struct bytes key; /* in an object */
    /* A number or a boolean as it was written, or a string's contents. A string with a broken
     * escape is the byte 0xff, so that it spoils only a record that uses it. */
    struct bytes text;
    const struct json *first, *next;
};

struct json_parser *json_parser_open(void);
void json_parser_close(struct json_parser *parser);

/* NULL unless the text is one object within the limits. The tree lasts until the next call. */
const struct json *json_parse(struct json_parser *parser, struct bytes text, struct error *error);

/* The first member with this name in any letter case. NULL if there is none, or no object. */
const struct json *json_member(const struct json *object, const char *name);
/* The text of a scalar, or of an array's first element. Empty for NULL. */
struct bytes json_text(const struct json *value);

/* The first element or member. `parent` may be NULL. */
static inline const struct json *json_first(const struct json *parent) {
    return parent ? parent->first : NULL;
}
