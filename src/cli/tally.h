/* What a file held, for the lines that tell the user about it. */
#pragma once

#include "base/message.h"
#include "events/scale.h"

struct tally {
    uint64_t pages, links, ratings, other_events, rejected;
    struct scale ratings_seen; /* if there are ratings */
};

void tally_event(struct tally *tally, const ProtobufCMessage *event);
void tally_rating(struct tally *tally, double rating);
uint64_t tally_events(const struct tally *tally);
/* Such as "94 pages, 5012 links". */
void tally_describe(const struct tally *tally, struct buffer *out);

/* Logs the first few of a run's rejected records. `earlier` counts those before this one. */
void tally_log_rejection(uint64_t earlier, const char *file, uint64_t line, const char *reason);
/* Logs the reader's notes, a line each, after the file's name. */
void tally_log_notes(const char *path, struct buffer *notes);
