/* The border between C and simdjson. Only json/reader.c uses it. */
#pragma once

#include <stddef.h>

#include "json/type.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SHIM_PADDING_BYTES = 64 };

struct shim;
struct json_parser;

struct shim *shim_open(void);
void shim_close(struct shim *shim);

/* Reports an object's values in order, to the two functions below. `text` must be followed by
 * readable padding. Returns NULL, or what is wrong. */
const char *shim_walk(struct shim *shim, const char *text, size_t size, struct json_parser *parser);

/* Returns NULL to go on, or why not. An array or an object is open until json_parser_leave(). */
const char *json_parser_add(struct json_parser *parser, enum json_type type, const char *key,
                            size_t key_size, const char *text, size_t size);
void json_parser_leave(struct json_parser *parser);

#ifdef __cplusplus
}
#endif
