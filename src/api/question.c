#include "api/question.h"

#include <math.h>
#include <microhttpd.h>

#include "base/ascii.h"
#include "base/limits.h"
#include "events/check.h"
#include "events/values.h"
#include "json/reader.h"

typedef VEC(char *) id_list;

struct draft {
    struct question *question;
    struct arena *arena;
    id_list items, exclude, rated;
    VEC(double) ratings;
    bool has_ratings, failed;
    struct error error;
};

static bool take_count(struct draft *draft, struct bytes name, struct bytes text, uint32_t low,
                       uint32_t high, uint32_t *count) {
    double number;
    if (!number_parse(text, false, &number) || number < low || number > high ||
        number != floor(number))
        return FAIL(&draft->error, "%.*s must be a whole number from %u to %u", BYTES_ARG(name),
                    low, high);
    *count = (uint32_t)number;
    return true;
}

static void add_rating(struct draft *draft, struct bytes item, double rating) {
    VEC_PUSH(&draft->rated, event_text(draft->arena, item));
    VEC_PUSH(&draft->ratings, rating);
    draft->has_ratings = true;
}

static bool take_value(struct draft *draft, struct bytes name, struct bytes text) {
    Kith__Request *request = &draft->question->request;
    uint32_t reasons = 0;
    if (ascii_is(name, "user")) {
        if (*request->user) return FAIL(&draft->error, "ask about one user at a time");
        request->user = event_text(draft->arena, text);
    } else if (ascii_is_among(name, "item items")) {
        VEC_PUSH(&draft->items, event_text(draft->arena, text));
    } else if (ascii_is_among(name, "like likes")) {
        add_rating(draft, text, NAN);
    } else if (ascii_is(name, "reasons")) {
        if (!take_count(draft, name, text, 0, REASONS_MAX, &reasons)) return false;
        draft->question->reasons = reasons;
    } else if (request->top && ascii_is(name, "exclude")) {
        VEC_PUSH(&draft->exclude, event_text(draft->arena, text));
    } else if (request->top && ascii_is(name, "n")) {
        return take_count(draft, name, text, 1, REQUEST_ITEMS_MAX, &request->top);
    } else {
        return FAIL(&draft->error, "there is no field '%.*s' here", EXCERPT_ARG(name));
    }
    return true;
}

static void take_argument(void *argument, const char *name, const char *value) {
    struct draft *draft = argument;
    draft->failed = draft->failed || !take_value(draft, bytes_of(name), bytes_of(value));
}

static bool is_scalar(const struct json *value) {
    return value && (value->type == JSON_STRING || value->type == JSON_NUMBER);
}

static bool take_element(struct draft *draft, struct bytes name, const struct json *value) {
    if (!ascii_is(name, "ratings"))
        return is_scalar(value)
                   ? take_value(draft, name, value->text)
                   : FAIL(&draft->error, "'%.*s' takes strings or numbers", EXCERPT_ARG(name));
    const struct json *item = json_member(value, "item"), *given = json_member(value, "rating");
    double rating;
    if (!is_scalar(item) || !is_scalar(given) || !number_parse(given->text, false, &rating))
        return FAIL(&draft->error, "'ratings' takes objects with an item and a rating");
    add_rating(draft, item->text, rating);
    return true;
}

static bool take_member(struct draft *draft, const struct json *member) {
    if (member->type == JSON_NULL) return true;
    if (member->type != JSON_ARRAY) return take_element(draft, member->key, member);
    draft->has_ratings |= ascii_is_among(member->key, "ratings likes");
    /* Taking it as absent would choose from all items for a caller who allows none. */
    if (!member->first && ascii_is(member->key, "items"))
        return FAIL(&draft->error, "'items' is empty");
    for (const struct json *element = member->first; element; element = element->next)
        if (!take_element(draft, member->key, element)) return false;
    return true;
}

static bool take_body(struct draft *draft, struct bytes body) {
    struct json_parser *parser = json_parser_open();
    const struct json *object = json_parse(parser, body, &draft->error);
    bool taken = object != NULL;
    for (const struct json *member = json_first(object); taken && member; member = member->next)
        taken = take_member(draft, member);
    json_parser_close(parser);
    return taken;
}

/* Moves a list into the arena. */
#define KEEP(draft, list, to, to_count)                                                            \
    ((to) = (void *)arena_text((draft)->arena,                                                     \
                               bytes_at((list).items, (list).count * sizeof *(list).items)),       \
     (to_count) = (list).count, VEC_FREE(&(list)))

static bool check(struct draft *draft) {
    const struct question *question = draft->question;
    Kith__Request asked = question->request;
    if (*asked.user && draft->has_ratings)
        return FAIL(&draft->error, "give a user, or else likes or ratings, but not both");
    if (!*asked.user && !draft->has_ratings)
        return FAIL(&draft->error, "give a user, or the likes or ratings of someone anonymous");
    if (!asked.top && !asked.n_items) return FAIL(&draft->error, "name the items to predict");
    if (!*asked.user) asked.user = "anonymous";
    Kith__Request rated = asked;
    rated.items = question->rated;
    rated.n_items = question->rated_count;
    const struct event_rules rules = {0};
    return event_check(&asked.base, &rules, &draft->error) &&
           (!rated.n_items || event_check(&rated.base, &rules, &draft->error));
}

bool question_read(struct http_request *request, uint32_t usual_top, struct question *question) {
    *question = (struct question){.request = KITH__REQUEST__INIT};
    question->request.top = usual_top;
    struct draft draft = {question, .arena = &request->arena};
    if (request->body.size)
        draft.failed = !take_body(&draft, request->body);
    else
        http_query_each(request, take_argument, &draft);
    KEEP(&draft, draft.items, question->request.items, question->request.n_items);
    KEEP(&draft, draft.exclude, question->request.exclude, question->request.n_exclude);
    KEEP(&draft, draft.rated, question->rated, question->rated_count);
    KEEP(&draft, draft.ratings, question->ratings, question->rated_count);
    if (!draft.failed && check(&draft)) return true;
    http_reply_error(request, MHD_HTTP_BAD_REQUEST, "%s", draft.error.text);
    return false;
}
