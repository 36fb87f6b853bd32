/* One call of read_events(), as the formats see it: where their events, rejections and notes go. */
#pragma once

#include "events/check.h"
#include "events/compose.h"
#include "formats/reader.h"
#include "formats/stream.h"

struct tally {
    char *what;
    uint64_t count;
};

struct reading {
    const char *path;
    const struct options *options;
    const struct event_sink *sink;
    struct buffer *notes;
    struct origin origin;
    const char *member; /* the file being read within an archive or a folder, or NULL */
    bool in_warc;

    struct arena arena; /* for one record; each of the calls below that takes `raw` ends it */
    struct json_parser *parser;
    struct field_map map;
    struct composer composer;
    struct event_rules rules;

    bool stopped; /* by the sink, or by a refusal */
    uint64_t events, rejections, pages, note_count;
    struct error first_trouble; /* to explain a reading that gives no events */
    struct error ambiguity;     /* of the first member that needs an option to be read */
    VEC(struct tally) skipped;
};

void reading_open(struct reading *reading, const struct options *options,
                  const struct event_sink *sink, struct buffer *notes);
/* Notes what was skipped, and gives the verdict of read_events(). */
MUST_USE bool reading_close(struct reading *reading, struct error *error);

/* These give the record's events to the sink if they are valid, and else reject it. */
void reading_event(struct reading *reading, ProtobufCMessage *event, struct bytes raw,
                   uint64_t line);
void reading_fields(struct reading *reading, const struct fields *fields,
                    const ProtobufCMessageDescriptor *type, struct bytes raw, uint64_t line);

PRINTF_LIKE(4, 5)
void reading_reject(struct reading *reading, struct bytes raw, uint64_t line, const char *format,
                    ...);
/* The same, with advice if the cause is the encoding. */
void reading_reject_for(struct reading *reading, struct bytes raw, uint64_t line,
                        const struct error *error);
/* Counts a record that is sound but means nothing here. `what` is a plural noun. */
void reading_skip(struct reading *reading, const char *what);
PRINTF_LIKE(2, 3) void reading_note(struct reading *reading, const char *format, ...);
/* Ends the whole reading as a failure. */
PRINTF_LIKE(2, 3) void reading_refuse(struct reading *reading, const char *format, ...);
