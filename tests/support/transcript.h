/* What the readers make of a file, as text to compare. Events are their JSON with ' for ", and a
 * rejection is "! LINE REASON". Each ends in a newline. */
#pragma once

#include "formats/reader.h"

struct transcript {
    bool ok;
    size_t events, rejections;
    struct buffer lines, notes;
    struct error error;
};

/* `settings` reads "columns=item,user,rating scale=1:5". The result lasts until the next call. */
const struct transcript *transcribe_path(const char *path, const char *settings);
const struct transcript *transcribe(struct bytes content, const char *settings);

/* Each ' in `content` stands for ". The reading must succeed, and give exactly `expected`. */
void expect_events(const char *content, const char *settings, const char *expected);
/* The same, but it must fail, with `cause` in its error. */
void expect_refusal(const char *content, const char *settings, const char *cause);
void expect_within(struct bytes text, const char *part);

/* All the options that reading follows. */
struct options reading_options(const char *settings);
/* Appends the event as a line of a transcript. */
void transcript_add_event(struct buffer *lines, const ProtobufCMessage *event);
/* With " for each '. It lasts until the next call. */
struct bytes with_double_quotes(const char *text);
