/* What the fuzz targets hold true of every input, beyond not crashing. */
#pragma once

#include "formats/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The default options of reading. */
const struct options *fuzz_options(void);

/* Stops the process unless the event is valid, and reads back the same from its JSON. */
void fuzz_check_event(const ProtobufCMessage *event);

/* Checks each event. */
extern const struct event_sink fuzz_sink;

/* Runs one format's reader on the bytes. */
void fuzz_read(struct bytes input, void (*read)(struct reading *reading, struct stream *stream));
