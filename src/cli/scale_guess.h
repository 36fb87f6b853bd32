/* The scale of files, or of an embedded state, that were never given one. */
#pragma once

#include "embedded/bus.h"
#include "events/scale.h"

struct scale scale_given_or_guessed(const struct options *options, struct scale seen);

bool scale_is_guessed(const struct embedded *bus);
/* Makes a guessed or missing scale hold these ratings too. Nothing may be uncommitted. */
MUST_USE bool scale_guess_widen(struct embedded *bus, struct scale seen, struct error *error);
/* Fails if a --scale that replaces a guess does not hold the stored ratings. */
MUST_USE bool scale_guess_check(struct embedded *bus, struct error *error);
