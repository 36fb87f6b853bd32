/* Crawl events from Eiron and McCurley's model of the web (section 5.2 of their paper). */
#pragma once

#include "synthetic/stream.h"

extern const struct option_spec web_model_options[];

/* `options` must know web_model_options and stream_options. Unless the sink stops it, the stream
 * leaves exactly --links links. Fails only on options that contradict each other. */
MUST_USE bool web_generate(const struct options *options, stream_sink *sink, void *argument,
                           struct error *error);
