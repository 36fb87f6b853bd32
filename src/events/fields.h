/* The fields that events are made from, and the JSON keys and column names that stand for them. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/options.h"
#include "events/values.h"
#include "json/reader.h"

enum field {
    FIELD_USER,
    FIELD_ITEM,
    FIELD_RATING,
    FIELD_TITLE,
    FIELD_HIDDEN,
    FIELD_SOURCE,
    FIELD_TARGET,
    FIELD_TYPE,
    FIELD_DELETED,
    FIELD_TIME,
    FIELD_TIME_MS,
    FIELD_URL,
    FIELD_LINKS,
    FIELD_BASE_URL,
    FIELD_REDIRECT,
    FIELD_NOT_FOUND,
    FIELD_RESPONSE_URL,
    FIELD_STATUS,
    FIELD_HEADERS,
    FIELD_CONTENT_TYPE,
    FIELD_BODY,
    FIELD_ENCODING,
    FIELD_ID,
    FIELD_ITEMS,
    FIELD_TOP,
    FIELD_EXCLUDE,
    FIELD_SEED,
    FIELD_COUNT,
    FIELD_NONE = FIELD_COUNT,
};

/* One record. A field that it lacks is NULL. */
struct fields {
    const struct json *of[FIELD_COUNT];
    unsigned repeated; /* a bit for each field that may have a twin */
    /* What they were picked from, and by. NULL for a table's row. */
    const struct json *object;
    const struct field_map *map;
};

struct field_map {
    struct map by_name;
    struct bytes paths[FIELD_COUNT]; /* from --field, whose text they borrow */
    bool has_paths;
    enum time_format time_format;
};

/* The field's own name, which is not NUL-terminated. */
struct bytes field_name(enum field field);
enum field field_by_name(struct bytes name);

/* Checks a value of --field. */
MUST_USE bool field_check_mapping(const char *mapping, struct error *error);

/* Follows --field and --time-format, if the options have them. */
void field_map_open(struct field_map *map, const struct options *options);
void field_map_close(struct field_map *map);

/* Picks out the fields among a list of values, by their keys. Letter case and punctuation do not
 * count, and where two keys stand for one field, the more exact one wins. */
void field_map_pick(const struct field_map *map, const struct json *object, struct arena *arena,
                    struct fields *fields);

/* The next member after `after` that has as good a claim to the field as the one picked. */
const struct json *fields_twin(const struct fields *fields, enum field field,
                               const struct json *after);

/* The path of a member that is neither a remark nor one of the fields in `expected`, a bit for
 * each. It lives in the arena. NULL if there is none. */
const char *fields_stranger(const struct fields *fields, unsigned expected, struct arena *arena);
