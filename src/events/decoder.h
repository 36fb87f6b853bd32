/* Turns the records of an input topic into valid events, for the operator that routes them. */
#pragma once

#include "dataflow/task.h"
#include "events/topics.h"

/* An operator that opens a decoder lists these and scale_options. */
extern const struct option_spec decoder_options[];

/* `event` is the input topic's message, and lasts until the handler returns. It has one of the
 * shapes in events.proto, its time is set, its text is UTF-8, and its ids and rating are within
 * their limits. Its URLs are as they were written. */
typedef void event_handler(void *argument, const void *event, const struct record *record);

struct decoder *decoder_open(struct task *task, event_handler *handle, void *argument);
/* Hands over the record's events, or else rejects it. */
void decoder_run(struct decoder *decoder, const struct record *record);
void decoder_close(struct decoder *decoder);
