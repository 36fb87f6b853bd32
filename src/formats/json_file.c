#include "formats/json_file.h"

#include "base/ascii.h"

enum { LEADING_LINES_MAX = 20 };

static bool opens_object(struct bytes text) {
    if (!ascii_take(&text, '{')) return false;
    text = ascii_trim_start(text);
    return !text.size || *text.data == '"' || *text.data == '}' || *text.data == '\'';
}

static struct bytes take_line(struct bytes *text) {
    struct bytes line = {text->data, 0};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *text = bytes_after(*text, line.size);
    ascii_take(text, '\r');
    ascii_take(text, '\n');
    return ascii_trim(line);
}

enum json_layout json_file_detect(struct bytes sample) {
    for (int lines = 0; lines < LEADING_LINES_MAX && sample.size; lines++) {
        struct bytes rest = sample = ascii_trim_start(sample), line = take_line(&sample);
        if (ascii_take(&rest, '[')) {
            rest = ascii_trim_start(rest);
            if (!rest.size) return JSON_UNDECIDED;
            if (opens_object(rest) || ascii_is(ascii_trim(rest), "]")) return JSON_DOCUMENT;
        } else if (opens_object(line)) {
            if (ascii_ends_with(line, "}") || ascii_ends_with(line, "},")) return JSON_LINES;
            /* Only the next line tells an object that goes on from one that is broken. */
            sample = ascii_trim_start(sample);
            if (!sample.size) return JSON_UNDECIDED;
            return *sample.data == '"' ? JSON_DOCUMENT : JSON_LINES;
        }
    }
    return JSON_ABSENT;
}

static void read_object(struct reading *reading, struct bytes text, uint64_t line) {
    struct error error;
    const struct json *object = json_parse(reading->parser, text, &error);
    if (!object) {
        reading_reject_for(reading, text, line, &error);
        return;
    }
    struct fields fields;
    field_map_pick(&reading->map, object, &reading->arena, &fields);
    const ProtobufCMessageDescriptor *type = compose_guess_type(&fields);
    if (type)
        reading_fields(reading, &fields, type, text, line);
    else
        reading_reject(reading, text, line,
                       "it has no url, source, user, item or seed; name its fields with --field");
}

/* Finds where each object of a document ends, so that only one need be in memory. */
struct framer {
    struct buffer record;
    uint64_t line, record_line;
    size_t depth, open_arrays;
    bool in_string, escaped, after_cr;
};

static void finish_record(struct reading *reading, struct framer *framer) {
    if (framer->record.size)
        read_object(reading, buffer_bytes(&framer->record), framer->record_line);
    framer->record.size = 0;
}

/* Whether the character is the punctuation around records, and so part of none. */
static bool take_separator(struct framer *framer, char c) {
    bool closes = c == ']' && framer->open_arrays;
    bool opens = c == '[' && !framer->open_arrays;
    framer->open_arrays = opens || (framer->open_arrays && !closes);
    return opens || closes || c == ',' || (ascii_is_space(c) && (c != ' ' || !framer->record.size));
}

static inline void frame(struct reading *reading, struct framer *framer, char c) {
    bool line_end = c == '\n' || c == '\r';
    framer->line += line_end && !(c == '\n' && framer->after_cr);
    framer->after_cr = c == '\r';
    if (!framer->depth && (!framer->in_string || line_end)) {
        bool separator = take_separator(framer, c);
        if (separator || c == '{') finish_record(reading, framer);
        framer->in_string = false;
        if (separator) return;
        if (!framer->record.size) framer->record_line = framer->line;
    }
    if (framer->record.size <= RECORD_BYTES_MAX) buffer_add_char(&framer->record, c);
    if (framer->in_string) {
        /* No string holds a line end, so a lost quote spoils one line and not the rest. */
        framer->in_string = !line_end && (framer->escaped || c != '"');
        framer->escaped = framer->in_string && !framer->escaped && c == '\\';
    } else if (c == '"') {
        framer->in_string = true;
    } else if (c == '{' || c == '[') {
        framer->depth++;
    } else if ((c == '}' || c == ']') && framer->depth && !--framer->depth) {
        finish_record(reading, framer);
    }
}

static void read_document(struct reading *reading, struct stream *stream) {
    struct framer framer = {.line = 1};
    for (struct bytes text; !reading->stopped && (text = stream_peek(stream, 1)).size;) {
        for (size_t i = 0; i < text.size && !reading->stopped; i++)
            frame(reading, &framer, text.data[i]);
        stream_skip(stream, text.size);
    }
    if (!reading->stopped) {
        finish_record(reading, &framer);
        if (framer.depth || framer.open_arrays)
            reading_refuse(reading, "the JSON is cut short, or a bracket is missing");
    }
    buffer_free(&framer.record);
}

void json_file_read(struct reading *reading, struct stream *stream, enum json_layout layout) {
    reading_note(reading, "read as JSON %s", layout == JSON_DOCUMENT ? "objects" : "lines");
    if (layout == JSON_DOCUMENT) {
        read_document(reading, stream);
        return;
    }
    for (struct bytes line; !reading->stopped && stream_line(stream, &line);) {
        if (line.size <= RECORD_BYTES_MAX) line = ascii_trim(line);
        if (ascii_ends_with(line, "},")) line.size--; /* as lines cut from an array end */
        if (line.size) read_object(reading, line, stream->line.number);
    }
}
