#include "formats/reading.h"

#include <inttypes.h>

#include "base/text.h"
#include "system/clock.h"

enum {
    NOTES_MAX = 20,
    TALLIES_MAX = 30,
    /* Rejections are kept, so a small archive must not be able to cause millions. */
    FREE_REJECTIONS = 100000,
};

/* Fills a struct error from a variadic function's arguments. */
#define FORMAT_MESSAGE(message, reading, format)                                                   \
    do {                                                                                           \
        ERROR_SET_VARIADIC(&(message), format);                                                    \
        if ((reading)->member) error_prefix(&(message), "%s", (reading)->member);                  \
    } while (0)

void reading_open(struct reading *reading, const struct options *options,
                  const struct event_sink *sink, struct buffer *notes) {
    *reading = (struct reading){
        .options = options,
        .sink = sink,
        .notes = notes,
        .origin = {.argument = sink->argument,
                   .progress = sink->progress,
                   .expansion_max = (uint64_t)options_int(options, "max-expansion")},
        .parser = json_parser_open(),
        .rules = event_rules_of(options, clock_wall_ms()),
    };
    field_map_open(&reading->map, options);
    reading->composer.arena = &reading->arena;
    reading->composer.time_format = reading->map.time_format;
}

static void add_note(struct reading *reading, const struct error *note) {
    text_add_printable(reading->notes, bytes_of(note->text));
    buffer_add_char(reading->notes, '\n');
}

void reading_note(struct reading *reading, const char *format, ...) {
    if (++reading->note_count > NOTES_MAX) return;
    struct error note;
    FORMAT_MESSAGE(note, reading, format);
    add_note(reading, &note);
}

void reading_refuse(struct reading *reading, const char *format, ...) {
    struct error message;
    FORMAT_MESSAGE(message, reading, format);
    origin_fail(&reading->origin, "%s", message.text);
    reading->stopped = true;
}

void reading_skip(struct reading *reading, const char *what) {
    arena_reset(&reading->arena);
    if (reading->skipped.count >= TALLIES_MAX) what = "others";
    VEC_EACH (tally, &reading->skipped) {
        if (strcmp(tally->what, what) != 0) continue;
        tally->count++;
        return;
    }
    VEC_PUSH(&reading->skipped, (struct tally){memory_text(bytes_of(what)), 1});
}

void reading_reject(struct reading *reading, struct bytes raw, uint64_t line, const char *format,
                    ...) {
    struct error reason;
    FORMAT_MESSAGE(reason, reading, format);
    if (!reading->rejections++)
        error_set(&reading->first_trouble, "%s %" PRIu64 ": %s",
                  reading->in_warc ? "record" : "line", line, reason.text);
    reading->sink->rejected(reading->sink->argument, raw, reason.text, line);
    arena_reset(&reading->arena);
    if (reading->origin.expansion_max &&
        reading->rejections > FREE_REJECTIONS + reading->origin.stored_bytes)
        reading_refuse(reading, "it expands beyond the limit, to more bad records than it has "
                                "bytes; --max-expansion 0 reads on");
}

void reading_reject_for(struct reading *reading, struct bytes raw, uint64_t line,
                        const struct error *error) {
    bool undecoded = strstr(error->text, "UTF-8") && !text_is_utf8(raw);
    reading_reject(reading, raw, line, "%s%s", error->text,
                   undecoded ? "; name the file's encoding with --encoding" : "");
}

static inline bool check(struct reading *reading, ProtobufCMessage *event, struct error *error) {
    if (event_check(event, &reading->rules, error)) return true;
    reading->rules.now_ms = clock_wall_ms(); /* a pipe may have been open for days */
    return event_check(event, &reading->rules, error);
}

static inline void deliver(struct reading *reading, ProtobufCMessage *event, uint64_t line) {
    if (reading->stopped) return;
    reading->events++;
    reading->stopped = !reading->sink->event(reading->sink->argument, event, line);
}

void reading_event(struct reading *reading, ProtobufCMessage *event, struct bytes raw,
                   uint64_t line) {
    struct error error;
    if (check(reading, event, &error))
        deliver(reading, event, line);
    else
        reading_reject_for(reading, raw, line, &error);
    arena_reset(&reading->arena);
}

void reading_fields(struct reading *reading, const struct fields *fields,
                    const ProtobufCMessageDescriptor *type, struct bytes raw, uint64_t line) {
    struct composer *composer = &reading->composer;
    struct error error;
    bool valid = compose(composer, fields, type, &error);
    for (size_t i = 0; valid && i < composer->count; i++)
        valid = check(reading, &composer->events[i].base, &error);
    if (!valid && composer->ambiguous)
        reading_refuse(reading, "line %" PRIu64 ": %s", line, error.text);
    else if (!valid)
        reading_reject_for(reading, raw, line, &error);
    else if (!composer->count)
        reading_skip(reading, composer->skipped);
    for (size_t i = 0; valid && i < composer->count; i++)
        deliver(reading, &composer->events[i].base, line);
    arena_reset(&reading->arena);
}

bool reading_close(struct reading *reading, struct error *error) {
    struct error note;
    if (reading->note_count > NOTES_MAX) {
        error_set(&note, "and %" PRIu64 " more such notes", reading->note_count - NOTES_MAX);
        add_note(reading, &note);
    }
    VEC_EACH (tally, &reading->skipped) {
        error_set(&note, "skipped %s: %" PRIu64, tally->what, tally->count);
        add_note(reading, &note);
        free(tally->what);
    }
    VEC_FREE(&reading->skipped);
    field_map_close(&reading->map);
    json_parser_close(reading->parser);
    arena_free(&reading->arena);

    if (reading->origin.failed) return FAIL(error, "%s", reading->origin.error.text);
    if (*reading->ambiguity.text) return FAIL(error, "%s", reading->ambiguity.text);
    if (reading->events) return true;
    if (*reading->first_trouble.text)
        return FAIL(error, "it holds nothing usable; %s", reading->first_trouble.text);
    return FAIL(error, "it holds nothing usable: no pages, links or ratings");
}
