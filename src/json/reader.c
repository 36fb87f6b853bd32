#include "json/reader.h"

#include "base/arena.h"
#include "base/ascii.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "json/shim.h"

struct json_parser {
    struct shim *shim;
    struct buffer padded;
    struct arena values;
    size_t count, depth;
    /* At each depth, where the next value is to be linked in. */
    const struct json **tails[JSON_DEPTH_MAX + 1];
    const struct json *root;
    struct error beyond_limit;
};

struct json_parser *json_parser_open(void) {
    struct json_parser *parser = NEW(struct json_parser);
    parser->shim = shim_open();
    return parser;
}

void json_parser_close(struct json_parser *parser) {
    shim_close(parser->shim);
    buffer_free(&parser->padded);
    arena_free(&parser->values);
    free(parser);
}

static const char *beyond_limit(struct json_parser *parser, int limit, const char *unit) {
    error_set(&parser->beyond_limit, "it has more than the limit of %d %s", limit, unit);
    return parser->beyond_limit.text;
}

const char *json_parser_add(struct json_parser *parser, enum json_type type, const char *key,
                            size_t key_size, const char *text, size_t size) {
    if (++parser->count > JSON_VALUES_MAX) return beyond_limit(parser, JSON_VALUES_MAX, "values");
    struct json *value = arena_alloc(&parser->values, sizeof *value);
    *value = (struct json){.type = type, .key = {key, key_size}, .text = {text, size}};
    *parser->tails[parser->depth] = value;
    parser->tails[parser->depth] = &value->next;
    if (type != JSON_ARRAY && type != JSON_OBJECT) return NULL;
    if (parser->depth == JSON_DEPTH_MAX)
        return beyond_limit(parser, JSON_DEPTH_MAX, "levels of nesting");
    parser->tails[++parser->depth] = &value->first;
    return NULL;
}

void json_parser_leave(struct json_parser *parser) {
    parser->depth--;
}

static const char *build_tree(struct json_parser *parser, struct bytes text) {
    arena_reset(&parser->values);
    parser->count = parser->depth = parser->padded.size = 0;
    parser->tails[0] = &parser->root;
    buffer_add(&parser->padded, text);
    memset(buffer_reserve(&parser->padded, SHIM_PADDING_BYTES), ' ', SHIM_PADDING_BYTES);
    return shim_walk(parser->shim, parser->padded.data, text.size, parser);
}

const struct json *json_parse(struct json_parser *parser, struct bytes text, struct error *error) {
    if (text.size > RECORD_BYTES_MAX) {
        error_set(error, "the record is larger than the limit of %d bytes", RECORD_BYTES_MAX);
        return NULL;
    }
    const char *problem = build_tree(parser, text);
    if (problem) error_set(error, "not a usable JSON object: %s", problem);
    return problem ? NULL : parser->root;
}

const struct json *json_member(const struct json *object, const char *name) {
    for (const struct json *member = json_first(object); member; member = member->next)
        if (ascii_is(member->key, name)) return member;
    return NULL;
}

struct bytes json_text(const struct json *value) {
    if (value && value->type == JSON_ARRAY) value = value->first;
    return value ? value->text : bytes_of("");
}
