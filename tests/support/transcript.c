#include "support/transcript.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/ascii.h"
#include "events/decoder.h"
#include "events/event.h"
#include "events/scale.h"
#include "support/test.h"

static void swap_quotes(struct buffer *text, size_t from, char old, char new) {
    for (size_t i = from; i < text->size; i++)
        if (text->data[i] == old) text->data[i] = new;
}

struct bytes with_double_quotes(const char *text) {
    static struct buffer copy;
    copy.size = 0;
    buffer_add(&copy, bytes_of(text));
    swap_quotes(&copy, 0, '\'', '"');
    return buffer_bytes(&copy);
}

void transcript_add_event(struct buffer *lines, const ProtobufCMessage *event) {
    size_t start = lines->size;
    event_add_json(lines, event);
    swap_quotes(lines, start, '"', '\'');
    buffer_add_char(lines, '\n');
}

static bool on_event(void *argument, ProtobufCMessage *event, uint64_t line) {
    (void)line;
    struct transcript *transcript = argument;
    transcript->events++;
    transcript_add_event(&transcript->lines, event);
    return true;
}

static void on_rejected(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    (void)raw;
    struct transcript *transcript = argument;
    transcript->rejections++;
    buffer_printf(&transcript->lines, "! %" PRIu64 " %s\n", line, reason);
}

struct options reading_options(const char *settings) {
    struct options options = {0};
    options_add(&options, reader_options);
    options_add(&options, decoder_options);
    options_add(&options, scale_options);
    for (struct bytes rest = bytes_of(settings); rest.size;) {
        struct bytes value = ascii_take_until(&rest, ' '), name = ascii_take_until(&value, '=');
        char *name_text = memory_text(name), *value_text = memory_text(value);
        struct error error;
        REQUIRE(options_set(&options, name_text, value_text, &error), "%s", error.text);
        free(name_text);
        free(value_text);
    }
    return options;
}

const struct transcript *transcribe_path(const char *path, const char *settings) {
    static struct transcript last;
    last.events = last.rejections = last.lines.size = last.notes.size = 0;
    last.error.text[0] = '\0';
    struct options options = reading_options(settings);
    struct event_sink sink = {.argument = &last, .event = on_event, .rejected = on_rejected};
    last.ok = read_events(path, &options, &sink, &last.notes, &last.error);
    buffer_text(&last.lines);
    buffer_text(&last.notes);
    options_free(&options);
    return &last;
}

const struct transcript *transcribe(struct bytes content, const char *settings) {
    int file = memfd_create("input", 0);
    INVARIANT(file >= 0 && write(file, content.data, content.size) == (ssize_t)content.size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const struct transcript *transcript = transcribe_path(path, settings);
    close(file);
    return transcript;
}

void expect_events(const char *content, const char *settings, const char *expected) {
    const struct transcript *read = transcribe(with_double_quotes(content), settings);
    REQUIRE(read->ok && strcmp(read->lines.data, expected) == 0,
            "reading\n%s\ngave\n%s%s\ninstead of\n%s", content, read->lines.data, read->error.text,
            expected);
}

void expect_refusal(const char *content, const char *settings, const char *cause) {
    const struct transcript *read = transcribe(with_double_quotes(content), settings);
    REQUIRE(!read->ok, "reading\n%s\ndid not fail, and gave\n%s", content, read->lines.data);
    expect_within(bytes_of(read->error.text), cause);
}

void expect_within(struct bytes text, const char *part) {
    REQUIRE(memmem(text.data, text.size, part, strlen(part)), "no '%s' in: %.*s", part,
            BYTES_ARG(text));
}
