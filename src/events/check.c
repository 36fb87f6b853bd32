#include "events/check.h"

#include <inttypes.h>
#include <math.h>

#include "base/ascii.h"
#include "base/limits.h"
#include "base/text.h"
#include "events/values.h"

struct event_rules event_rules_of(const struct options *options, int64_t now_ms) {
    struct event_rules rules = {.now_ms = now_ms};
    rules.has_scale =
        options_find(options, bytes_of("scale")) && scale_from_options(options, &rules.scale);
    return rules;
}

static inline bool is_text(struct bytes text) {
    return ascii_only(text) || text_is_utf8(text);
}

static inline bool check_text(const char *name, const char *value, int bytes_max,
                              struct error *error) {
    /* Most ids are a few ASCII bytes, and were written too lately for strlen() to be quick. */
    for (size_t i = 0; i < 16 && (uint8_t)value[i] < 0x80; i++)
        if (!value[i]) return true;
    struct bytes text = bytes_of(value);
    if (text.size > (size_t)bytes_max)
        return FAIL(error, "the %s is longer than the limit of %d bytes", name, bytes_max);
    return is_text(text) || FAIL(error, "the %s is not UTF-8 text, or holds a NUL", name);
}

/* A link that is too long or is not text gets a stand-in, which is skipped and tallied in its turn.
 */
static bool check_outlinks(Kith__Outlinks *outlinks, struct error *error) {
    static char too_long[URL_BYTES_MAX + 2] = {[0 ... URL_BYTES_MAX] = 'x'};
    if (outlinks->n_links > PAGE_LINKS_MAX)
        return FAIL(error, "the page has more than the limit of %d links", PAGE_LINKS_MAX);
    for (size_t i = 0; i < outlinks->n_links; i++) {
        struct bytes link = bytes_of(outlinks->links[i]);
        if (link.size > URL_BYTES_MAX)
            outlinks->links[i] = too_long;
        else if (!is_text(link))
            outlinks->links[i] = "http://";
    }
    return check_text("base_url", outlinks->base_url, URL_BYTES_MAX, error);
}

static bool check_crawl(Kith__CrawlEvent *event, struct error *error) {
    if (*event->source || *event->target) {
        if (!*event->source || !*event->target)
            return FAIL(error, "the link has no %s", *event->source ? "target" : "source");
        if (*event->url || event->outlinks || event->not_found || *event->redirect)
            return FAIL(error, "the event is both a link and a page");
        return check_text("source", event->source, URL_BYTES_MAX, error) &&
               check_text("target", event->target, URL_BYTES_MAX, error);
    }
    if (!*event->url) return FAIL(error, "the event has no url, and no source and target");
    bool gone = event->deleted || event->not_found;
    if (gone && *event->redirect) return FAIL(error, "the page is both gone and a redirect");
    if (gone || *event->redirect) event->outlinks = NULL;
    return check_text("url", event->url, URL_BYTES_MAX, error) &&
           check_text("redirect", event->redirect, URL_BYTES_MAX, error) &&
           (!event->outlinks || check_outlinks(event->outlinks, error));
}

static bool check_value(double rating, const struct event_rules *rules, struct error *error) {
    if (!isfinite(rating)) return FAIL(error, "the rating is not a finite number");
    return !rules->has_scale || scale_holds(rules->scale, (struct scale){rating, rating}) ||
           FAIL(error, "the rating %.15g is outside the scale %s", rating,
                scale_format(rules->scale).text);
}

static bool check_rating(Kith__RatingEvent *event, const struct event_rules *rules,
                         struct error *error) {
    bool user = *event->user, item = *event->item, rated = event->value_case;
    if (!check_text("user", event->user, ID_BYTES_MAX, error) ||
        !check_text("item", event->item, ID_BYTES_MAX, error))
        return false;
    if (!user && !item) return FAIL(error, "the event has no user and no item");
    /* This also keeps the deletion of one rating, with an id mislaid, from erasing a user. */
    if ((rated || event->hidden) && !(user && item))
        return FAIL(error, "the rating has no %s", user ? "item" : "user");
    if (user || event->deleted) event->title = "";
    if (event->deleted) {
        event->value_case = KITH__RATING_EVENT__VALUE__NOT_SET;
        return true;
    }
    if (event->hidden) return !rated || FAIL(error, "the event both rates and hides the item");
    if (rated) return check_value(event->rating, rules, error);
    if (!*event->title) return FAIL(error, "the event has no %s", user ? "rating" : "title");
    return check_text("title", event->title, TITLE_BYTES_MAX, error);
}

static bool check_items(char *const *items, size_t count, struct error *error) {
    if (count > REQUEST_ITEMS_MAX)
        return FAIL(error, "the request lists more than the limit of %d items", REQUEST_ITEMS_MAX);
    for (size_t i = 0; i < count; i++) {
        if (!*items[i]) return FAIL(error, "the request lists an empty item");
        if (!check_text("item", items[i], ID_BYTES_MAX, error)) return false;
    }
    return true;
}

static bool check_request(const Kith__Request *request, struct error *error) {
    if (!*request->user) return FAIL(error, "the request has no user");
    if (!request->n_items && !request->top) return FAIL(error, "the request has no items or top");
    if (request->top > REQUEST_ITEMS_MAX)
        return FAIL(error, "top is above the limit of %d", REQUEST_ITEMS_MAX);
    return check_text("id", request->id, ID_BYTES_MAX, error) &&
           check_text("user", request->user, ID_BYTES_MAX, error) &&
           check_items(request->items, request->n_items, error) &&
           check_items(request->exclude, request->n_exclude, error);
}

bool event_check_time(int64_t time_ms, int64_t now_ms, struct error *error) {
    if (time_ms > now_ms + TIME_AHEAD_MS_MAX)
        return FAIL(error, "the time (%" PRId64 " ms since 1970) is over a day ahead", time_ms);
    return (double)time_ms > -TIME_SECONDS_MAX * 1000 ||
           FAIL(error, "the time (%" PRId64 " ms since 1970) is too long ago", time_ms);
}

bool event_check(ProtobufCMessage *event, const struct event_rules *rules, struct error *error) {
    union event *any = (union event *)event;
    int64_t time_ms;
    if (event_time(event, &time_ms) && !event_check_time(time_ms, rules->now_ms, error))
        return false;
    if (event->descriptor == &kith__rating_event__descriptor)
        return check_rating(&any->rating, rules, error);
    if (event->descriptor == &kith__crawl_event__descriptor) return check_crawl(&any->crawl, error);
    if (event->descriptor == &kith__request__descriptor) return check_request(&any->request, error);
    if (!*any->seed.seed) return FAIL(error, "the event has no seed");
    return check_text("seed", any->seed.seed, URL_BYTES_MAX, error);
}
