/* Files to events. The kind of file, its compression and its layout are detected. */
#pragma once

#include "base/message.h"
#include "base/options.h"

/* The reader also follows decoder_options and scale_options, if the options have them. */
extern const struct option_spec reader_options[];

/* Arguments last until the call returns. `line` counts lines, or an archive's records, from 1. */
struct event_sink {
    void *argument;
    /* A message of events.proto, with its time unset if the file gives none. The sink may change
     * it, and returns whether to go on. */
    bool (*event)(void *argument, ProtobufCMessage *event, uint64_t line);
    void (*rejected)(void *argument, struct bytes raw, const char *reason, uint64_t line);
    /* Optional: how far it has come in the file as stored. `total` is 0 if unknown. */
    void (*progress)(void *argument, uint64_t done, uint64_t total);
};

/* Reads a file, a folder, or standard input for "-", whose lines are given as they come. Every
 * event has passed event_check(). Appends lines to `notes` that tell the user how it was
 * read and what was skipped. Fails if the file is unreadable, ambiguous or cut short, or holds
 * nothing usable; the events already given stand. A sink that stops it is no failure. */
MUST_USE bool read_events(const char *path, const struct options *options,
                          const struct event_sink *sink, struct buffer *notes, struct error *error);

/* The time of rows that state none: --time, else the file's modification time, else `now_ms`. */
int64_t reader_default_time_ms(const char *path, const struct options *options, int64_t now_ms);
