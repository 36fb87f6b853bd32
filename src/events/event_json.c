#include <inttypes.h>

#include "events/event.h"
#include "events/values.h"
#include "json/writer.h"

static void add_key(struct buffer *out, const char *key) {
    if (out->data[out->size - 1] != '{') buffer_add_char(out, ',');
    json_add_string(out, bytes_of(key));
    buffer_add_char(out, ':');
}

static void add_text(struct buffer *out, const char *key, const char *text) {
    if (!text || !*text) return;
    add_key(out, key);
    json_add_string(out, bytes_of(text));
}

static void add_flag(struct buffer *out, const char *key, bool flag) {
    if (!flag) return;
    add_key(out, key);
    buffer_add(out, bytes_of("true"));
}

static void add_list(struct buffer *out, const char *key, char *const *texts, size_t count) {
    add_key(out, key);
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) buffer_add_char(out, ',');
        json_add_string(out, bytes_of(texts[i]));
    }
    buffer_add_char(out, ']');
}

static void add_crawl(struct buffer *out, const Kith__CrawlEvent *event) {
    add_text(out, "url", event->url);
    add_text(out, "source", event->source);
    add_text(out, "target", event->target);
    if (event->outlinks) {
        add_list(out, "links", event->outlinks->links, event->outlinks->n_links);
        add_text(out, "base_url", event->outlinks->base_url);
    }
    add_text(out, "redirect", event->redirect);
    add_flag(out, "deleted", event->deleted);
    add_flag(out, "not_found", event->not_found);
}

static void add_rating(struct buffer *out, const Kith__RatingEvent *event) {
    add_text(out, "user", event->user);
    add_text(out, "item", event->item);
    if (event->value_case) {
        add_key(out, "rating");
        size_t start = out->size;
        for (int digits = 15; digits <= 17; digits++) {
            out->size = start;
            buffer_printf(out, "%.*g", digits, event->rating);
            if (strtod(buffer_text(out) + start, NULL) == event->rating) break;
        }
    }
    add_text(out, "title", event->title);
    add_flag(out, "hidden", event->hidden);
    add_flag(out, "deleted", event->deleted);
}

static void add_request(struct buffer *out, const Kith__Request *request) {
    add_text(out, "id", request->id);
    add_text(out, "user", request->user);
    if (request->n_items) add_list(out, "items", request->items, request->n_items);
    if (request->top) {
        add_key(out, "top");
        buffer_printf(out, "%" PRIu32, request->top);
    }
    if (request->n_exclude) add_list(out, "exclude", request->exclude, request->n_exclude);
}

void event_add_json(struct buffer *out, const ProtobufCMessage *event) {
    const union event *any = (const union event *)event;
    buffer_add_char(out, '{');
    if (event->descriptor == &kith__crawl_event__descriptor) {
        add_crawl(out, &any->crawl);
    } else if (event->descriptor == &kith__rating_event__descriptor) {
        add_rating(out, &any->rating);
    } else if (event->descriptor == &kith__request__descriptor) {
        add_request(out, &any->request);
    } else {
        add_text(out, "seed", any->seed.seed);
        add_flag(out, "deleted", any->seed.deleted);
    }
    int64_t time_ms;
    if (event_time(event, &time_ms)) {
        add_key(out, "time");
        /* Without a fraction, some seconds of August 1970 would read as dates like 20240131. */
        if (time_ms % 1000 ||
            (time_ms / 1000 > PACKED_DATE_MIN && time_ms / 1000 < PACKED_DATE_MAX))
            buffer_printf(out, "%.3f", (double)time_ms / 1000);
        else
            buffer_printf(out, "%" PRId64, time_ms / 1000);
    }
    buffer_add_char(out, '}');
}
