#include "events/decoder.h"

#include "base/ascii.h"
#include "base/limits.h"
#include "events/check.h"
#include "events/compose.h"
#include "events/fetch.h"
#include "events/foreign.h"

const struct option_spec decoder_options[] = {
    {"field", OPTION_LIST, "FIELD=PATH", NULL,
     "Where JSON or a table's header has a field, such as user=author.id",
     .check = field_check_mapping},
    {"time-format", OPTION_CHOICE, TIME_FORMAT_NAMES, "auto",
     .help = "How to read times that could mean two things"},
    {"tombstones", OPTION_CHOICE, "auto|user|item|ignore", "auto",
     .help = "What the key of a record without a value deletes"},
    {0},
};

struct decoder {
    struct task *task;
    event_handler *handle;
    void *argument;
    struct arena arena;
    struct event_rules rules;
    struct field_map map;
    struct json_parser *parser;
    struct composer composer;
    ProtobufCMessage *events[2];
    size_t count;
    uint64_t skipped;
};

struct decoder *decoder_open(struct task *task, event_handler *handle, void *argument) {
    struct decoder *decoder = NEW(struct decoder);
    *decoder = (struct decoder){.task = task, .handle = handle, .argument = argument};
    decoder->rules = event_rules_of(task->state->options, task->now_ms);
    field_map_open(&decoder->map, task->state->options);
    decoder->parser = json_parser_open();
    decoder->composer.arena = &decoder->arena;
    decoder->composer.time_format = decoder->map.time_format;
    return decoder;
}

static bool take_fields(struct decoder *decoder, const struct fields *fields, struct error *error) {
    struct composer *composer = &decoder->composer;
    if (!compose(composer, fields, decoder->task->input->message, error)) return false;
    for (; decoder->count < composer->count; decoder->count++)
        decoder->events[decoder->count] = &composer->events[decoder->count].base;
    return true;
}

/* Protobuf can look like JSON at first: "\n{" is also the head of a URL of 123 bytes. */
static bool decode_value(struct decoder *decoder, struct bytes value, struct error *error) {
    if (value.size > RECORD_BYTES_MAX)
        return FAIL(error, "the record is larger than the limit of %d bytes", RECORD_BYTES_MAX);
    if (!foreign_strip_framing(&value, error)) return false;
    struct bytes text = ascii_starts_with(value, "\xef\xbb\xbf") ? bytes_after(value, 3) : value;
    if (ascii_starts_with(ascii_trim_start(text), "{")) {
        const struct json *object = json_parse(decoder->parser, text, error);
        if (object) {
            struct fields fields;
            field_map_pick(&decoder->map, object, &decoder->arena, &fields);
            return take_fields(decoder, &fields, error);
        }
        if (text.data[0] == '{') return false;
    }
    decoder->events[0] =
        foreign_unpack(&decoder->arena, decoder->task->input->message, value, error);
    decoder->count = 1;
    return decoder->events[0];
}

/* A bare key on the ratings topic could be a user, an item or a row's number, and an erasure cannot
 * be undone, so that is never guessed. */
static enum field field_of_key(const struct decoder *decoder, struct bytes key) {
    const struct options *options = decoder->task->state->options;
    if (decoder->task->input == &seeds_topic) return FIELD_SEED;
    if (decoder->task->input == &crawl_topic)
        return fetch_url_is_http(key) ? FIELD_URL : FIELD_NONE;
    return field_by_name(bytes_of(options_text(options, "tombstones")));
}

static bool decode_tombstone(struct decoder *decoder, struct bytes key, struct error *error) {
    if (decoder->task->input == &requests_topic ||
        options_is(decoder->task->state->options, "tombstones", "ignore"))
        return true;
    if (!key.size) return FAIL(error, "a tombstone without a key deletes nothing");
    struct fields fields = {0};
    struct json name = {.type = JSON_STRING, .text = key};
    struct json yes = {.type = JSON_BOOLEAN, .text = bytes_of("true")};
    if (key.data[0] == '{') {
        const struct json *object = json_parse(decoder->parser, key, error);
        if (!object) return FAIL_WITHIN(error, "the tombstone's key");
        field_map_pick(&decoder->map, object, &decoder->arena, &fields);
    } else {
        enum field field = field_of_key(decoder, key);
        if (field == FIELD_NONE)
            return FAIL(error,
                        "the tombstone's key '%.*s' does not say what to delete; see "
                        "--tombstones",
                        EXCERPT_ARG(key));
        fields.of[field] = &name;
    }
    fields.of[FIELD_DELETED] = &yes;
    fields.of[FIELD_TIME] = fields.of[FIELD_TIME_MS] = NULL;
    if (!take_fields(decoder, &fields, error)) return false;
    /* A key of an id and a time names one row, and not all of a user. */
    bool one_id = !fields.of[FIELD_USER] != !fields.of[FIELD_ITEM];
    if (decoder->task->input == &ratings_topic && one_id && fields.object &&
        fields.object->first->next)
        return FAIL(error, "the tombstone's key has more than an id; name the other in --field");
    return true;
}

static bool decode(struct decoder *decoder, const struct record *record, struct error *error) {
    decoder->count = 0;
    if (!(record->value.data ? decode_value(decoder, record->value, error)
                             : decode_tombstone(decoder, record->key, error)))
        return false;
    decoder->rules.now_ms = decoder->task->now_ms;
    for (size_t i = 0; i < decoder->count; i++) {
        event_default_time(decoder->events[i], record->time_ms);
        if (!event_check(decoder->events[i], &decoder->rules, error)) return false;
    }
    return true;
}

void decoder_run(struct decoder *decoder, const struct record *record) {
    struct error error;
    if (!decode(decoder, record, &error))
        task_reject(decoder->task, record, "%s", error.text);
    else if (!decoder->count)
        task_gauge(decoder->task, "skipped_records", (double)++decoder->skipped);
    else
        for (size_t i = 0; i < decoder->count; i++)
            decoder->handle(decoder->argument, decoder->events[i], record);
    arena_reset(&decoder->arena);
}

void decoder_close(struct decoder *decoder) {
    json_parser_close(decoder->parser);
    field_map_close(&decoder->map);
    arena_free(&decoder->arena);
    free(decoder);
}
