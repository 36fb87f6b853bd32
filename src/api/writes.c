/* Posted events and erasures. A batch is checked as a whole before any of it is stored. */
#include <inttypes.h>
#include <math.h>

#include "api/context.h"
#include "api/models.h"
#include "api/stored.h"
#include "api/vitals.h"
#include "base/ascii.h"
#include "formats/json_file.h"
#include "proto/api.pb-c.h"
#include "system/priority.h"
#include "url/url.h"

enum { EXAMPLES_MAX = 20, EXCERPT_BYTES = 200, BAD_RECORDS_MAX = 1000 };

struct batch {
    struct api *api;
    struct arena *arena;
    struct event_rules rules;
    struct url_parser *parser;
    struct posting posting;
    struct reading *reading;
    Kith__Refusal refusal;
    Kith__BadRecord *examples[EXAMPLES_MAX];
};

static void refuse_record(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    struct batch *batch = argument;
    if (++batch->refusal.bad_records >= BAD_RECORDS_MAX && batch->reading)
        batch->reading->stopped = true;
    if (batch->refusal.n_examples == EXAMPLES_MAX) return;
    Kith__BadRecord *bad = ARENA_ARRAY(batch->arena, Kith__BadRecord, 1);
    kith__bad_record__init(bad);
    bad->line = line;
    bad->reason = arena_text(batch->arena, bytes_of(reason));
    if (raw.size > EXCERPT_BYTES) raw.size = EXCERPT_BYTES;
    bad->record = event_text(batch->arena, raw);
    batch->examples[batch->refusal.n_examples++] = bad;
}

/* What the routers would reject, when the caller could no longer be told. */
static bool can_be_routed(struct batch *batch, const union event *event, struct error *error) {
    if (event->base.descriptor == ratings_topic.message ||
        event->base.descriptor == requests_topic.message)
        return batch->rules.has_scale ||
               FAIL(error, "ratings need a scale: run kith with --scale LOW:HIGH, such as 1:5");
    if (!batch->parser) batch->parser = url_parser_open(NULL);
    struct url url;
    bool is_seed = event->base.descriptor == seeds_topic.message;
    const char *text = is_seed             ? event->seed.seed
                       : *event->crawl.url ? event->crawl.url
                                           : event->crawl.source;
    enum url_outcome outcome =
        (is_seed ? url_parse_typed : url_parse)(batch->parser, bytes_of(text), &url);
    return outcome == URL_OK || FAIL(error, "the URL %s", url_outcome_text(outcome));
}

static void note_rating(struct posting *posting, double rating) {
    struct scale *seen = &posting->ratings_seen;
    *seen = posting->ratings++ ? (struct scale){fmin(seen->low, rating), fmax(seen->high, rating)}
                               : (struct scale){rating, rating};
}

static bool take_event(void *argument, ProtobufCMessage *message, uint64_t line) {
    struct batch *batch = argument;
    const union event *event = (const union event *)message;
    const struct topic *input = topology_input_for(batch->api->topology, message->descriptor);
    struct error error;
    if (input ? !can_be_routed(batch, event, &error) : !FAIL(&error, "nothing reads such events")) {
        struct buffer text = {0};
        event_add_json(&text, message);
        refuse_record(batch, buffer_bytes(&text), error.text, line);
        buffer_free(&text);
        return batch->refusal.bad_records < BAD_RECORDS_MAX;
    }
    priority_offer_core_at(batch->posting.events.count);
    event_default_time(message, batch->rules.now_ms);
    if (input == &ratings_topic && event->rating.value_case)
        note_rating(&batch->posting, event->rating.rating);
    VEC_PUSH(&batch->posting.events,
             (struct posted_event){input, message_pack_in(batch->arena, message)});
    return true;
}

/* Fails if the body as a whole cannot be read. Bad records are counted in the refusal. */
static bool read_body(struct batch *batch, struct bytes body, struct error *error) {
    if (ascii_starts_with(body, "\xef\xbb\xbf")) body = bytes_after(body, 3);
    struct bytes start = ascii_trim_start(body);
    if (!ascii_starts_with(start, "{") && !ascii_starts_with(start, "["))
        return FAIL(error, "the body must be JSON events in UTF-8: an array, or one on each line");
    struct event_sink sink = {.argument = batch, .event = take_event, .rejected = refuse_record};
    struct buffer notes = {0};
    struct reading reading;
    reading_open(&reading, &batch->api->options, &sink, &notes);
    reading.rules = batch->rules;
    batch->reading = &reading;
    struct stream stream;
    stream_open_memory(&stream, &reading.origin, body);
    json_file_read(&reading, &stream,
                   json_file_detect(body) == JSON_LINES ? JSON_LINES : JSON_DOCUMENT);
    stream_close(&stream);
    /* A batch with no events is no fault here, as it is in a file. */
    bool whole = !reading.origin.failed;
    whole = reading_close(&reading, error) || whole;
    batch->reading = NULL;
    buffer_free(&notes);
    return whole;
}

static bool begin(struct batch *batch, struct api *api, struct http_request *request) {
    *batch = (struct batch){api, &request->arena, .refusal = KITH__REFUSAL__INIT};
    batch->refusal.examples = batch->examples;
    if (stored_rules(api->stored, &batch->rules)) return true;
    http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the instance is still starting");
    return false;
}

static void store(struct batch *batch, struct http_request *request) {
    struct api *api = batch->api;
    struct error error;
    if (batch->posting.events.count && !postbox_post(api->postbox, &batch->posting, &error)) {
        http_reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                         "the events may not be stored, so send them again: %s", error.text);
        return;
    }
    /* Without a broker they are committed, so the caller's next read can show them. */
    if (!api->relay) models_await(api->models);
    Kith__Receipt receipt = KITH__RECEIPT__INIT;
    receipt.accepted = batch->posting.events.count;
    vitals_count_posted(api->vitals, receipt.accepted);
    http_reply_json(request, MHD_HTTP_OK, &receipt.base);
}

/* `failure` is NULL unless the batch as a whole is at fault. */
static void finish(struct batch *batch, struct http_request *request, const struct error *failure) {
    if (failure || batch->refusal.bad_records) {
        struct error *why = ARENA_ARRAY(batch->arena, struct error, 1);
        if (failure)
            *why = *failure;
        else
            error_set(why, "line %" PRIu64 ": %s", batch->examples[0]->line,
                      batch->examples[0]->reason);
        error_prefix(why, "nothing was stored");
        batch->refusal.error = why->text;
        http_reply_json(request, MHD_HTTP_BAD_REQUEST, &batch->refusal.base);
    } else {
        store(batch, request);
    }
    if (batch->parser) url_parser_close(batch->parser);
    VEC_FREE(&batch->posting.events);
}

void api_post_events(void *argument, struct http_request *request) {
    struct batch batch;
    struct error error;
    if (begin(&batch, argument, request))
        finish(&batch, request, read_body(&batch, request->body, &error) ? NULL : &error);
}

static void add_erasure(void *argument, const char *name, const char *user) {
    (void)name;
    struct batch *batch = argument;
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    event.user = (char *)user;
    event.deleted = true;
    struct error error;
    if (event_check(&event.base, &batch->rules, &error))
        take_event(batch, &event.base, 1);
    else
        refuse_record(batch, bytes_of(user), error.text, 1);
}

void api_erase_user(void *argument, struct http_request *request) {
    struct batch batch;
    if (!http_query_required(request, "user") || !begin(&batch, argument, request)) return;
    http_query_each(request, add_erasure, &batch);
    finish(&batch, request, NULL);
}
