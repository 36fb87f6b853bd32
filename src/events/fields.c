#include "events/fields.h"

#include "base/ascii.h"
#include "base/buffer.h"

/* On a scraped page these tell when its content was written, and not when it was fetched. */
#define CONTENT_TIMES "datetime date updated_at created_at"

#define REMARKS "reason comment note"

/* Each field's own name, and then the others that stand for it, the most exact first. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long lists go on in the next line
static const char *const names[FIELD_COUNT] = {
    [FIELD_USER] = "user user_id reviewer_id customer_id cust_id member_id uid username reviewer "
                   "customer",
    [FIELD_ITEM] = "item item_id movie_id product_id parent_asin asin book_id isbn business_id "
                   "anime_id recipe_id film_id iid sku movie product book film",
    [FIELD_RATING] = "rating overall stars star_rating book_rating user_rating ratings score",
    [FIELD_TITLE] = "title movie_title book_title product_title",
    [FIELD_HIDDEN] = "hidden",
    [FIELD_SOURCE] = "source source_url from_url url_from src_url source_page from src",
    [FIELD_TARGET] = "target target_url destination destination_url to_url url_to dest_url dst_url "
                     "target_page to dest dst",
    [FIELD_TYPE] = "type",
    [FIELD_DELETED] = "deleted",
    [FIELD_TIME] = "time timestamp unix_review_time unix_time event_time rated_at rating_timestamp "
                   "crawled_at fetched_at ts review_date rating_date " CONTENT_TIMES,
    [FIELD_TIME_MS] = "time_ms timestamp_ms",
    [FIELD_URL] = "url",
    [FIELD_LINKS] = "links outlinks",
    [FIELD_BASE_URL] = "base_url",
    [FIELD_REDIRECT] = "redirect",
    [FIELD_NOT_FOUND] = "not_found",
    [FIELD_RESPONSE_URL] = "response_url",
    [FIELD_STATUS] = "status_code status",
    [FIELD_HEADERS] = "response_headers headers",
    [FIELD_CONTENT_TYPE] = "content_type",
    [FIELD_BODY] = "body html",
    [FIELD_ENCODING] = "encoding",
    [FIELD_ID] = "id",
    [FIELD_ITEMS] = "items",
    [FIELD_TOP] = "top",
    [FIELD_EXCLUDE] = "exclude",
    [FIELD_SEED] = "seed",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

struct bytes field_name(enum field field) {
    return bytes_at(names[field], strcspn(names[field], " "));
}

enum field field_by_name(struct bytes name) {
    enum field field = 0;
    while (field < FIELD_COUNT && !ascii_is_among(name, names[field])) field++;
    return field;
}

bool field_check_mapping(const char *mapping, struct error *error) {
    struct bytes path = bytes_of(mapping), name = ascii_take_until(&path, '=');
    if (!path.size) return FAIL(error, "'%s' is not FIELD=PATH, such as user=author.id", mapping);
    return field_by_name(name) != FIELD_NONE ||
           FAIL(error, "events have no field '%.*s'", BYTES_ARG(name));
}

/* The same for userId, user_id and "User ID". */
static inline uint64_t name_key(struct bytes name) {
    char plain[32];
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < sizeof plain; i++) {
        char c = name.data[i];
        if (ascii_is_alphanumeric(c) || (uint8_t)c > 127) plain[size++] = ascii_lower(c);
    }
    return hash_bytes(bytes_at(plain, size), 0);
}

static void follow_options(struct field_map *map, const struct options *options) {
    size_t count;
    char *const *mappings = options_list(options, "field", &count);
    for (size_t i = 0; i < count; i++) {
        struct bytes path = bytes_of(mappings[i]), name = ascii_take_until(&path, '=');
        map->paths[field_by_name(name)] = path;
        map->has_paths = true;
    }
    struct bytes formats = bytes_of(TIME_FORMAT_NAMES);
    while (!ascii_is(ascii_take_until(&formats, '|'), options_text(options, "time-format")))
        map->time_format++;
}

/* An entry is rank * FIELD_COUNT + field. A mapped field answers to its path alone, and the key
 * that it takes stands for nothing else. */
void field_map_open(struct field_map *map, const struct options *options) {
    *map = (struct field_map){0};
    if (options_find(options, bytes_of("field"))) follow_options(map, options);
    for (unsigned field = 0; field < FIELD_COUNT; field++) {
        struct bytes rest = bytes_of(map->paths[field].size ? "" : names[field]);
        for (uint64_t rank = 0; rest.size; rank++)
            map_put(&map->by_name, name_key(ascii_take_until(&rest, ' ')))->number =
                rank * FIELD_COUNT + field;
    }
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        if (map->paths[field].size) map_remove(&map->by_name, name_key(map->paths[field]));
}

void field_map_close(struct field_map *map) {
    map_free(&map->by_name);
}

static const struct json *follow(const struct json *value, struct bytes path, struct arena *arena);

/* The list of what the path leads to in each element. */
static const struct json *follow_each(const struct json *array, struct bytes path,
                                      struct arena *arena) {
    struct json *list = arena_alloc(arena, sizeof *list);
    *list = (struct json){.type = JSON_ARRAY, .text = array->text};
    const struct json **tail = &list->first;
    for (const struct json *element = json_first(array); element; element = element->next) {
        const struct json *found = follow(element, path, arena);
        if (!found) continue;
        struct json *copy = arena_alloc(arena, sizeof *copy);
        *copy = *found;
        copy->next = NULL;
        *tail = copy;
        tail = &copy->next;
    }
    return list;
}

/* Dots part the steps of a path, but a key may hold dots too. */
static const struct json *follow(const struct json *value, struct bytes path, struct arena *arena) {
    if (value->type == JSON_ARRAY) return follow_each(value, path, arena);
    for (const struct json *member = json_first(value); member; member = member->next) {
        if (!bytes_start_with(path, member->key)) continue;
        struct bytes rest = bytes_after(path, member->key.size);
        const struct json *found = !rest.size               ? member
                                   : ascii_take(&rest, '.') ? follow(member, rest, arena)
                                                            : NULL;
        if (found) return found;
    }
    return NULL;
}

static bool is_content_time(struct bytes key) {
    for (struct bytes rest = bytes_of(CONTENT_TIMES); rest.size;)
        if (name_key(ascii_take_until(&rest, ' ')) == name_key(key)) return true;
    return false;
}

/* Databases and log shippers add members such as _id and @timestamp beside a record's own. */
static inline bool is_marked(struct bytes key) {
    return key.size && (key.data[0] == '_' || key.data[0] == '@');
}

void field_map_pick(const struct field_map *map, const struct json *object, struct arena *arena,
                    struct fields *fields) {
    *fields = (struct fields){.object = object, .map = map};
    uint64_t ranks[FIELD_COUNT];
    for (const struct json *member = json_first(object); member; member = member->next) {
        const union map_value *entry = map_find(&map->by_name, name_key(member->key));
        if (!entry) continue;
        size_t field = entry->number % FIELD_COUNT;
        uint64_t rank = entry->number * 2 + is_marked(member->key);
        if (fields->of[field] && ranks[field] == rank) fields->repeated |= 1U << field;
        if (fields->of[field] && ranks[field] <= rank) continue;
        fields->of[field] = member;
        ranks[field] = rank;
    }
    if (fields->of[FIELD_URL] && !fields->of[FIELD_ITEM] && fields->of[FIELD_TIME] &&
        is_content_time(fields->of[FIELD_TIME]->key))
        fields->of[FIELD_TIME] = NULL;
    for (unsigned field = 0; map->has_paths && field < FIELD_COUNT; field++) {
        if (!map->paths[field].size) continue;
        fields->of[field] = follow(object, map->paths[field], arena);
        fields->repeated |= 1U << field;
    }
}

const struct json *fields_twin(const struct fields *fields, enum field field,
                               const struct json *after) {
    struct bytes key = fields->of[field]->key;
    for (const struct json *member = after->next; member; member = member->next)
        if (fields->map->paths[field].size ? bytes_equal(member->key, key)
                                           : name_key(member->key) == name_key(key) &&
                                                 is_marked(member->key) == is_marked(key))
            return member;
    return NULL;
}

/* `path` leads to the object. It is left leading to the stranger, if there is one. */
static bool find_stranger(const struct field_map *map, const struct json *object, unsigned expected,
                          struct buffer *path) {
    size_t start = path->size;
    for (const struct json *member = json_first(object); member; member = member->next) {
        path->size = start;
        buffer_add(path, member->key);
        const union map_value *entry =
            start ? NULL : map_find(&map->by_name, name_key(member->key));
        bool known = entry && (expected >> entry->number % FIELD_COUNT & 1), leads_on = false;
        for (unsigned field = 0; field < FIELD_COUNT; field++) {
            struct bytes mapped = map->paths[field];
            if (!mapped.size || !path->size || !bytes_start_with(mapped, buffer_bytes(path)))
                continue;
            known |= mapped.size == path->size && (expected >> field & 1);
            leads_on |= mapped.size > path->size && mapped.data[path->size] == '.';
        }
        if (known || ascii_is_among(member->key, REMARKS)) continue;
        if (!leads_on || member->type != JSON_OBJECT) return true;
        buffer_add_char(path, '.');
        if (find_stranger(map, member, expected, path)) return true;
    }
    return false;
}

const char *fields_stranger(const struct fields *fields, unsigned expected, struct arena *arena) {
    struct buffer path = {0};
    bool found = find_stranger(fields->map, fields->object, expected, &path);
    const char *name = found ? arena_text(arena, bytes_of(buffer_text(&path))) : NULL;
    buffer_free(&path);
    return name;
}
