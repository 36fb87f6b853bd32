/* Synthetic ratings from 1 to 5, in order of time, with no pair twice. Users and items have hidden
 * tastes, which steer both what is chosen and how it is rated. A few users rate very much, and a
 * few items are rated very often. */
#pragma once

#include "synthetic/stream.h"

extern const struct option_spec rating_model_options[];

/* Needs those options and stream_options. A sink that stops it is no failure. */
MUST_USE bool ratings_generate(const struct options *options, stream_sink *sink, void *argument,
                               struct error *error);
