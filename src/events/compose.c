#include "events/compose.h"

#include <math.h>

#include "base/ascii.h"
#include "events/crawler_record.h"
#include "events/fetch.h"

/* One record on its way. After the first fault the getters go on, so that callers need no checks.
 */
struct draft {
    struct composer *composer;
    const struct json *const *of;
    struct error *error;
    bool failed;
};

static inline bool is_given(const struct json *value) {
    return value && value->type != JSON_NULL;
}

static inline bool is_scalar(const struct json *value) {
    return value->type == JSON_STRING || value->type == JSON_NUMBER;
}

/* An empty cell says as little as a missing one. */
static inline bool is_filled(const struct json *value) {
    return is_given(value) && (value->type != JSON_STRING || value->text.size);
}

static void refuse(struct draft *draft, enum field field, const char *wanted) {
    if (draft->failed) return;
    draft->failed = true;
    struct bytes name = field_name(field), text = draft->of[field]->text;
    if (text.size)
        error_set(draft->error, "the %.*s '%.*s' is not %s", BYTES_ARG(name), EXCERPT_ARG(text),
                  wanted);
    else
        error_set(draft->error, "the value of %.*s is not %s", BYTES_ARG(name), wanted);
}

static inline char *get_text(struct draft *draft, enum field field) {
    const struct json *value = draft->of[field];
    if (!is_given(value)) return "";
    if (!is_scalar(value)) refuse(draft, field, "a string or a number");
    return event_text(draft->composer->arena, value->text);
}

static inline bool get_flag(struct draft *draft, enum field field) {
    const struct json *value = draft->of[field];
    if (!is_filled(value)) return false;
    if (ascii_is_among(value->text, "true 1 yes")) return true;
    if (!ascii_is_among(value->text, "false 0 no")) refuse(draft, field, "true or false");
    return false;
}

static inline bool get_number(struct draft *draft, enum field field, double *number) {
    const struct json *value = draft->of[field];
    if (!is_filled(value)) return false;
    if (number_parse(ascii_trim(value->text), draft->composer->decimal_comma, number)) return true;
    refuse(draft, field, "a plain number");
    return false;
}

static size_t count_elements(struct draft *draft, enum field field, const struct json *list) {
    size_t count = 0;
    if (is_given(list) && list->type != JSON_ARRAY) refuse(draft, field, "a list");
    for (const struct json *element = json_first(list); element; element = element->next) count++;
    return count;
}

static char **get_ids(struct draft *draft, enum field field, size_t *count) {
    struct arena *arena = draft->composer->arena;
    char **ids = ARENA_ARRAY(arena, char *, count_elements(draft, field, draft->of[field]));
    for (const struct json *id = json_first(draft->of[field]); id; id = id->next) {
        if (!is_scalar(id)) refuse(draft, field, "a list of strings or numbers");
        ids[(*count)++] = event_text(arena, id->text);
    }
    return ids;
}

/* The URL standard trims NULs from a link's ends, and escapes the others. */
static char *link_text(struct arena *arena, struct bytes link) {
    if (!memchr(link.data, '\0', link.size)) return arena_text(arena, link);
    while (link.size && (uint8_t)link.data[link.size - 1] <= ' ') link.size--;
    while (link.size && (uint8_t)link.data[0] <= ' ') link = bytes_after(link, 1);
    char *text = arena_alloc(arena, 3 * link.size + 1), *out = text;
    for (size_t i = 0; i < link.size; i++)
        out = link.data[i] ? mempcpy(out, &link.data[i], 1) : stpcpy(out, "%00");
    *out = '\0';
    return text;
}

/* A list of strings or of objects with a URL, or protobuf's own JSON for Outlinks. */
static Kith__Outlinks *get_outlinks(struct draft *draft) {
    struct arena *arena = draft->composer->arena;
    const struct json *list = draft->of[FIELD_LINKS];
    if (!is_given(list)) return NULL;
    char *base_url = get_text(draft, FIELD_BASE_URL);
    if (list->type == JSON_OBJECT) {
        const struct json *base = json_member(list, "base_url");
        if (!base) base = json_member(list, "baseUrl");
        if (base) base_url = event_text(arena, base->text);
        if (json_member(list, "links") || base || !list->first) list = json_member(list, "links");
    }
    char **links = ARENA_ARRAY(arena, char *, count_elements(draft, FIELD_LINKS, list));
    size_t count = 0;
    for (const struct json *element = json_first(list); element; element = element->next) {
        const struct json *link = element;
        if (element->type == JSON_OBJECT && !(link = json_member(element, "url")))
            link = json_member(element, "href");
        bool readable = link && link->type == JSON_STRING;
        links[count++] = link_text(arena, readable ? link->text : bytes_of("\xff"));
    }
    return outlinks_of_list(arena, links, count, base_url);
}

static inline void set_time(struct draft *draft) {
    struct composer *composer = draft->composer;
    enum field field = is_filled(draft->of[FIELD_TIME_MS]) ? FIELD_TIME_MS : FIELD_TIME;
    if (draft->failed || !is_filled(draft->of[field])) return;
    enum time_format format = field == FIELD_TIME ? composer->time_format : TIME_MILLISECONDS;
    int64_t time_ms;
    enum time_result result =
        time_parse(ascii_trim(draft->of[field]->text), format, &time_ms, draft->error);
    draft->failed = result != TIME_READ;
    composer->ambiguous = result == TIME_AMBIGUOUS;
    for (size_t i = 0; !draft->failed && i < composer->count; i++)
        event_default_time(&composer->events[i].base, time_ms);
}

static bool has_page_details(const struct json *const *of) {
    return is_given(of[FIELD_LINKS]) || is_given(of[FIELD_BODY]) ||
           is_given(of[FIELD_RESPONSE_URL]) || is_filled(of[FIELD_REDIRECT]);
}

/* Records carry fields of their own, so a page may well have a "source". */
static bool is_link(const struct json *const *of) {
    if (!is_filled(of[FIELD_URL]) && !is_filled(of[FIELD_RESPONSE_URL])) return true;
    return is_filled(of[FIELD_SOURCE]) && is_filled(of[FIELD_TARGET]) && !has_page_details(of);
}

static void compose_crawl(struct draft *draft, const struct fields *fields) {
    Kith__CrawlEvent *event = &draft->composer->events[0].crawl;
    *event = (Kith__CrawlEvent)KITH__CRAWL_EVENT__INIT;
    event->deleted = get_flag(draft, FIELD_DELETED);
    if (is_link(draft->of)) {
        event->source = get_text(draft, FIELD_SOURCE);
        event->target = get_text(draft, FIELD_TARGET);
        return;
    }
    event->url = get_text(draft, is_filled(draft->of[FIELD_URL]) ? FIELD_URL : FIELD_RESPONSE_URL);
    event->not_found = get_flag(draft, FIELD_NOT_FOUND);
    if (!ascii_is(json_text(draft->of[FIELD_REDIRECT]), "false"))
        event->redirect = get_text(draft, FIELD_REDIRECT);
    event->outlinks = get_outlinks(draft);
    if (!draft->failed && !event->deleted && !event->not_found && !*event->redirect)
        draft->failed = !crawler_record_apply(draft->composer, fields, draft->error);
}

/* Any other member may be the missing id under another name, and an erasure cannot be undone. */
static void check_erasure(struct draft *draft, const struct fields *fields, bool of_user) {
    unsigned expected = 1 << FIELD_DELETED | 1 << FIELD_TIME | 1 << FIELD_TIME_MS |
                        1 << FIELD_RATING | 1 << FIELD_HIDDEN |
                        (of_user ? 1 << FIELD_USER : 1 << FIELD_ITEM | 1 << FIELD_TITLE);
    const char *stranger = fields_stranger(fields, expected, draft->composer->arena);
    if (!stranger) return;
    const char *missing = of_user ? "item" : "user";
    draft->failed = true;
    error_set(draft->error,
              "the deletion has no %s and would erase the whole %s, but it also has '%.60s'; if "
              "that is the %s, give --field %s=%.60s, and otherwise leave it out",
              missing, of_user ? "user" : "item", stranger, missing, missing, stranger);
}

static inline void compose_rating(struct draft *draft, const struct fields *fields) {
    Kith__RatingEvent *event = &draft->composer->events[0].rating;
    *event = (Kith__RatingEvent)KITH__RATING_EVENT__INIT;
    event->user = get_text(draft, FIELD_USER);
    event->item = get_text(draft, FIELD_ITEM);
    if (get_number(draft, FIELD_RATING, &event->rating))
        event->value_case = KITH__RATING_EVENT__VALUE_RATING;
    event->hidden = get_flag(draft, FIELD_HIDDEN);
    event->deleted = get_flag(draft, FIELD_DELETED);
    if (!*event->user) event->title = get_text(draft, FIELD_TITLE);
    /* An id left empty by mistake must not turn the removal of a rating into an erasure. */
    for (enum field id = FIELD_USER; event->deleted && id <= FIELD_ITEM; id++)
        if (draft->of[id] && !is_filled(draft->of[id]))
            refuse(draft, id, "an id; to erase all of a user or an item, leave the other out");
    if (event->deleted && !draft->failed && !*event->user != !*event->item)
        check_erasure(draft, fields, *event->user);
}

static void compose_request(struct draft *draft) {
    Kith__Request *request = &draft->composer->events[0].request;
    kith__request__init(request);
    request->id = get_text(draft, FIELD_ID);
    request->user = get_text(draft, FIELD_USER);
    request->items = get_ids(draft, FIELD_ITEMS, &request->n_items);
    request->exclude = get_ids(draft, FIELD_EXCLUDE, &request->n_exclude);
    double top;
    if (!get_number(draft, FIELD_TOP, &top)) return;
    if (top < 0 || top != floor(top))
        refuse(draft, FIELD_TOP, "a count");
    else
        request->top = (uint32_t)fmin(top, UINT32_MAX);
}

static void compose_seed(struct draft *draft) {
    Kith__SeedEvent *event = &draft->composer->events[0].seed;
    kith__seed_event__init(event);
    event->seed = get_text(draft, FIELD_SEED);
    event->deleted = get_flag(draft, FIELD_DELETED);
}

const ProtobufCMessageDescriptor *compose_guess_type(const struct fields *fields) {
    const struct json *const *of = fields->of;
    bool user = of[FIELD_USER], item = of[FIELD_ITEM];
    bool page = of[FIELD_URL] || of[FIELD_RESPONSE_URL];
    if (user && item && of[FIELD_RATING]) return &kith__rating_event__descriptor;
    if ((page && has_page_details(of)) || (of[FIELD_SOURCE] && of[FIELD_TARGET]))
        return &kith__crawl_event__descriptor;
    if (user && (of[FIELD_ITEMS] || of[FIELD_TOP])) return &kith__request__descriptor;
    if ((item && (user || of[FIELD_TITLE])) || ((user || item) && !page))
        return &kith__rating_event__descriptor;
    if (!page && of[FIELD_SEED]) return &kith__seed_event__descriptor;
    return page || of[FIELD_SOURCE] || of[FIELD_TARGET] ? &kith__crawl_event__descriptor : NULL;
}

/* The fields that say what an event of this type is about, a bit for each. */
static unsigned main_fields(const ProtobufCMessageDescriptor *type) {
    enum { SHARED = 1 << FIELD_DELETED | 1 << FIELD_TIME | 1 << FIELD_TIME_MS };
    if (type == &kith__rating_event__descriptor)
        return SHARED | 1 << FIELD_USER | 1 << FIELD_ITEM | 1 << FIELD_RATING | 1 << FIELD_HIDDEN;
    if (type == &kith__crawl_event__descriptor)
        return SHARED | 1 << FIELD_URL | 1 << FIELD_SOURCE | 1 << FIELD_TARGET;
    return type == &kith__seed_event__descriptor ? SHARED | 1 << FIELD_SEED : 1 << FIELD_USER;
}

static bool check_twins(const struct fields *fields, unsigned repeated, struct error *error) {
    for (enum field field = 0; repeated >> field; field++) {
        const struct json *value = fields->of[field], *twin = value;
        while (value && (repeated >> field & 1) && (twin = fields_twin(fields, field, twin)))
            if (!bytes_equal(twin->text, value->text))
                return FAIL(error,
                            "the members '%.*s' and '%.*s' give two values for the %.*s; leave one "
                            "out, or choose between two spellings with --field",
                            EXCERPT_ARG(value->key), EXCERPT_ARG(twin->key),
                            BYTES_ARG(field_name(field)));
    }
    return true;
}

bool compose(struct composer *composer, const struct fields *fields,
             const ProtobufCMessageDescriptor *type, struct error *error) {
    struct draft draft = {.composer = composer, .of = fields->of, .error = error};
    composer->count = 1;
    composer->ambiguous = false;
    if (fields->repeated && !check_twins(fields, fields->repeated & main_fields(type), error))
        return false;
    if (type == &kith__rating_event__descriptor)
        compose_rating(&draft, fields);
    else if (type == &kith__crawl_event__descriptor)
        compose_crawl(&draft, fields);
    else if (type == &kith__seed_event__descriptor)
        compose_seed(&draft);
    else
        compose_request(&draft);
    if (type != &kith__request__descriptor) set_time(&draft);
    return !draft.failed;
}
