/* Passes over the first rows of a table, to try delimiters and layouts on them. */
#pragma once

#include "formats/layout.h"
#include "formats/reading.h"

/* A header must lie within the first, and a layout is judged by the second. */
enum { HEADER_LINES_MAX = 50, JUDGED_LINES_MAX = 200 };

enum layout_verdict {
    LAYOUT_FOUND,
    LAYOUT_UNKNOWN,   /* nothing in the sample looks like data */
    LAYOUT_AMBIGUOUS, /* it is data, but an option must say how to read it */
};

struct survey {
    struct reading *reading;
    struct bytes sample;
    struct origin origin;
    struct stream stream;
    char delimiter;
    struct row row;
};

struct survey *survey_open(struct reading *reading, struct bytes sample);
void survey_close(struct survey *survey);

/* Whether --delimiter allows this one. */
bool survey_may_try(const struct survey *survey, char delimiter);
/* Begins a pass. */
void survey_restart(struct survey *survey, char delimiter);
/* The next row that is not empty, up to a last line. */
bool survey_next(struct survey *survey, uint64_t last_line);
