#include "formats/time_column.h"

#include <inttypes.h>

/* One number that does not fit a reading outweighs this many that do. */
enum { VETO = 200 };

void time_column_add(struct time_column *column, struct bytes time, uint64_t line) {
    if (!time.size) return;
    double count;
    if (number_parse(time, true, &count)) {
        bool packed = time_is_packed_date(time);
        column->day_counts += count >= 30000 && count < 60000 ? 1 : -VETO;
        column->packed_dates += packed ? 1 : -VETO;
        column->has_small_count |= !packed && count > 0 && count < 1e8;
        return;
    }
    int64_t day_ms = 0, month_ms = 0, ms;
    struct error unused;
    bool by_day = time_parse(time, TIME_DAY_FIRST, &day_ms, &unused) == TIME_READ;
    bool by_month = time_parse(time, TIME_MONTH_FIRST, &month_ms, &unused) == TIME_READ;
    bool open = (by_day && by_month && day_ms != month_ms) ||
                time_parse(time, TIME_AUTO, &ms, &unused) == TIME_AMBIGUOUS;
    if (!open && by_day == by_month) return;
    uint64_t *first = open     ? &column->open_line
                      : by_day ? &column->day_first_line
                               : &column->month_first_line;
    if (!*first) *first = line;
}

bool time_column_format(const struct time_column *column, enum time_format *format,
                        struct error *error) {
    if (column->day_counts > 0)
        return FAIL(error, "its times may be a spreadsheet's count of days, or seconds in January "
                           "1970; give --time-format spreadsheet or seconds");
    if (column->day_first_line && column->month_first_line && column->open_line)
        return FAIL(error,
                    "its dates are in mixed order: line %" PRIu64
                    " has the day first, line %" PRIu64 " the month, and line %" PRIu64
                    " could have either; give --time-format "
                    "day-first or month-first, which rejects the dates in the other order",
                    column->day_first_line, column->month_first_line, column->open_line);
    if (!column->day_first_line != !column->month_first_line)
        *format = column->day_first_line ? TIME_DAY_FIRST : TIME_MONTH_FIRST;
    else if (column->packed_dates > 0)
        *format = TIME_PACKED_DATES;
    else
        *format = column->has_small_count ? TIME_SMALL_COUNTS : TIME_AUTO;
    return true;
}
