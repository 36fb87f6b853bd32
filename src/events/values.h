/* Numbers and times, as people and programs write them. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* The two printf arguments of "%.*s", for enough of a value to know it by. */
#define EXCERPT_ARG(bytes) (int)((bytes).size < 60 ? (bytes).size : 60), (bytes).data

/* A finite decimal number. A decimal comma is taken too, except that 1,234 could be two things
 * and needs `decimal_comma`. */
bool number_parse(struct bytes text, bool decimal_comma, double *number);

/* In the order of TIME_FORMAT_NAMES. */
enum time_format {
    TIME_AUTO,
    TIME_SECONDS,
    TIME_MILLISECONDS,
    TIME_DAY_FIRST,
    TIME_MONTH_FIRST,
    TIME_SPREADSHEET,
    /* These have no names, as only a whole column can show them. */
    TIME_PACKED_DATES, /* any eight digits are a date */
    TIME_SMALL_COUNTS, /* none are */
};

#define TIME_FORMAT_NAMES "auto|seconds|milliseconds|day-first|month-first|spreadsheet"

enum time_result { TIME_READ, TIME_INVALID, TIME_AMBIGUOUS };

/* No time lies further from 1970. Past it, a bare number counts in the next smaller unit. */
#define TIME_SECONDS_MAX 1e11

enum { PACKED_DATE_MIN = 19000000, PACKED_DATE_MAX = 21000000 };

/* Whether it is a date from 1900 to 2099, written as 20240131. As seconds it would be in 1970. */
bool time_is_packed_date(struct bytes text);

/* A count since 1970, or a date with an optional time of day and offset. No offset means UTC. */
enum time_result time_parse(struct bytes text, enum time_format format, int64_t *time_ms,
                            struct error *error);
