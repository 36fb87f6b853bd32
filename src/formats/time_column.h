/* What a column of times shows as a whole, that no one of them does. */
#pragma once

#include "events/values.h"

/* Starts zeroed. */
struct time_column {
    long day_counts, packed_dates; /* votes for each reading of the numbers */
    bool has_small_count;
    /* Where a date first shows each order, and where one first shows none. */
    uint64_t day_first_line, month_first_line, open_line;
};

void time_column_add(struct time_column *column, struct bytes time, uint64_t line);
/* Fails if only --time-format can tell. */
MUST_USE bool time_column_format(const struct time_column *column, enum time_format *format,
                                 struct error *error);
