/* The range of ratings. */
#pragma once

#include "base/options.h"

struct scale {
    double low, high;
};

struct scale_text {
    char text[64];
};

/* --scale. It has no value until one is given or, for files, guessed. */
extern const struct option_spec scale_options[];

/* False if there is no scale yet. */
bool scale_from_options(const struct options *options, struct scale *scale);
/* Reads LOW:HIGH, where the two may be equal. */
bool scale_parse(const char *text, struct scale *scale);
struct scale_text scale_format(struct scale scale);
/* The narrowest usual scale that holds the ratings seen, or else their own range. */
struct scale scale_guess(struct scale seen);

static inline bool scale_holds(struct scale scale, struct scale inner) {
    return scale.low <= inner.low && inner.high <= scale.high;
}
