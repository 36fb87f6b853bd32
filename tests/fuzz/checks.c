#include "checks.h"

#include "base/text.h"
#include "events/decoder.h"

const struct options *fuzz_options(void) {
    static struct options options;
    options_add(&options, reader_options);
    options_add(&options, decoder_options);
    return &options;
}

void fuzz_check_event(const ProtobufCMessage *event) {
    static struct json_parser *parser;
    static struct field_map map;
    static struct arena arena;
    static struct buffer json, again;
    if (!parser) {
        parser = json_parser_open();
        field_map_open(&map, fuzz_options());
    }
    json.size = again.size = 0;
    arena_reset(&arena);

    event_add_json(&json, event);
    struct error error;
    const struct json *object = json_parse(parser, buffer_bytes(&json), &error);
    INVARIANT(object);
    struct fields fields;
    field_map_pick(&map, object, &arena, &fields);
    INVARIANT(compose_guess_type(&fields) == event->descriptor);
    struct composer composer = {.arena = &arena};
    INVARIANT(compose(&composer, &fields, event->descriptor, &error) && composer.count == 1);
    struct event_rules rules = {.now_ms = INT64_MAX / 2};
    INVARIANT(event_check(&composer.events[0].base, &rules, &error));
    event_add_json(&again, &composer.events[0].base);
    INVARIANT(bytes_equal(buffer_bytes(&json), buffer_bytes(&again)));
}

static bool on_event(void *argument, ProtobufCMessage *event, uint64_t line) {
    (void)argument;
    INVARIANT(line > 0);
    fuzz_check_event(event);
    return true;
}

/* The copy lets the sanitizer see whether the bytes are still there. */
static void on_rejected(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    (void)argument, (void)line;
    char *copy = memory_text(raw);
    free(copy);
    INVARIANT(*reason);
}

const struct event_sink fuzz_sink = {.event = on_event, .rejected = on_rejected};

void fuzz_read(struct bytes input, void (*read)(struct reading *reading, struct stream *stream)) {
    struct buffer notes = {0};
    struct reading reading;
    reading_open(&reading, fuzz_options(), &fuzz_sink, &notes);
    struct stream stream;
    stream_open_memory(&stream, &reading.origin, input);
    read(&reading, &stream);
    stream_close(&stream);
    struct error error;
    INVARIANT(reading_close(&reading, &error) || *error.text);
    INVARIANT(text_is_utf8(buffer_bytes(&notes)));
    buffer_free(&notes);
}
