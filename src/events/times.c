#include <math.h>

#include "base/ascii.h"
#include "events/values.h"

enum { FINER_DIGITS_MAX = 15, DAY_S = 86400, SPREADSHEET_DAY_OF_1970 = 25569 };

struct date {
    int64_t year, month, day;
};

static bool date_exists(struct date date) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    return date.year >= 1 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= lengths[date.month - 1] + (leap && date.month == 2);
}

/* Years are counted from March, which puts the leap day last. */
static int64_t days_since_1970(struct date date) {
    int64_t year = date.year - (date.month <= 2), month = (date.month + 9) % 12;
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date.day -
           719469;
}

static struct bytes take_word(struct bytes *text) {
    struct bytes word = {text->data, 0};
    while (word.size < text->size && ascii_is_letter(text->data[word.size])) word.size++;
    *text = bytes_after(*text, word.size);
    return word;
}

static bool take_month_name(struct bytes *text, int64_t *month) {
    static const char *const names[] = {
        "jan january",  "feb february", "mar march",  "apr april",          "may",
        "jun june",     "jul july",     "aug august", "sep sept september", "oct october",
        "nov november", "dec december",
    };
    if (!text->size || !ascii_is_letter(*text->data)) return false;
    struct bytes word = take_word(text);
    for (*month = 12; *month && !ascii_is_among(word, names[*month - 1]);) --*month;
    return true;
}

/* Returns the first separator, or 0 if there was none. */
static char take_separators(struct bytes *text) {
    const char *start = text->data;
    while (text->size && *text->data && strchr("-/., ", *text->data)) *text = bytes_after(*text, 1);
    return (char)(text->data == start ? 0 : *start);
}

/* Two digits stand for 1969 to 2068, as in POSIX. */
static int64_t full_year(int64_t year) {
    return year + (year < 69 ? 2000 : 1900);
}

static enum time_result take_date(struct bytes *text, enum time_format format, struct date *date) {
    int64_t first, second, third;
    bool first_named = take_month_name(text, &first);
    size_t first_digits = first_named ? 0 : ascii_take_digits(text, 4, &first);
    char separator = take_separators(text);
    bool second_named = take_month_name(text, &second);
    if (!second_named && !ascii_take_digits(text, 2, &second)) return TIME_INVALID;
    take_separators(text);
    size_t third_digits = ascii_take_digits(text, first_digits == 4 ? 2 : 4, &third);
    if (first_digits == 4) {
        *date = (struct date){first, second, third};
        return date_exists(*date) ? TIME_READ : TIME_INVALID;
    }
    if ((third_digits != 4 && third_digits != 2) || !separator) return TIME_INVALID;
    bool order_known = format == TIME_DAY_FIRST || format == TIME_MONTH_FIRST;
    /* 24/05/13 may also begin with its year. */
    bool by_year = third_digits == 2 && first_digits == 2 && !second_named && separator != '.' &&
                   !order_known && date_exists((struct date){full_year(first), second, third});
    if (third_digits == 2 && ascii_starts_with(*text, ":")) return TIME_INVALID; /* an hour */
    if (third_digits == 2) third = full_year(third);
    struct date day_first = {third, second, first}, month_first = {third, first, second};
    if (first_named || second_named)
        format = first_named ? TIME_MONTH_FIRST : TIME_DAY_FIRST;
    else if (separator == '.' && format != TIME_MONTH_FIRST)
        format = TIME_DAY_FIRST;
    bool by_day = format != TIME_MONTH_FIRST && date_exists(day_first);
    bool by_month = format != TIME_DAY_FIRST && date_exists(month_first);
    *date = by_day ? day_first : month_first;
    if (by_year || (by_day && by_month && first != second)) return TIME_AMBIGUOUS;
    return by_day || by_month ? TIME_READ : TIME_INVALID;
}

static bool take_time_of_day(struct bytes *text, int64_t *ms) {
    int64_t hour, minute = 0, second = 0, milli = 0, finer;
    if (!ascii_take_digits(text, 2, &hour)) return false;
    ascii_take(text, ':');
    if (ascii_take_digits(text, 2, &minute) != 2) return false;
    ascii_take(text, ':');
    if (ascii_take_digits(text, 2, &second) == 1) return false;
    if (ascii_take(text, '.') || ascii_take(text, ',')) {
        for (size_t places = ascii_take_digits(text, 3, &milli); places < 3; places++) milli *= 10;
        ascii_take_digits(text, FINER_DIGITS_MAX, &finer);
    }
    struct bytes rest = ascii_trim_start(*text), word = take_word(&rest);
    if (ascii_is(word, "am") || ascii_is(word, "pm")) {
        if (hour > 12) return false;
        hour = hour % 12 + (ascii_is(word, "pm") ? 12 : 0);
        *text = rest;
    }
    *ms = ((hour * 60 + minute) * 60 + second) * 1000 + milli;
    return minute < 60 && second <= 60 && *ms <= DAY_S * 1000 + 999;
}

static bool parse_offset(struct bytes text, int64_t *ms) {
    text = ascii_trim_start(text);
    struct bytes zone = take_word(&text);
    if (zone.size && !ascii_is_among(zone, "z utc gmt")) return false;
    int64_t sign = ascii_take(&text, '+') ? 1 : -(int64_t)ascii_take(&text, '-'), hours, minutes;
    size_t digits = ascii_take_digits(&text, 2, &hours);
    ascii_take(&text, ':');
    ascii_take_digits(&text, 2, &minutes);
    *ms = sign * (hours * 60 + minutes) * 60000;
    return !text.size && !sign == !digits && hours < 24 && minutes < 60;
}

static enum time_result parse_date(struct bytes text, enum time_format format, int64_t *time_ms) {
    struct bytes rest = text;
    if (ascii_is_among(take_word(&rest), "mon tue wed thu fri sat sun")) {
        take_separators(&rest);
        text = rest;
    }
    struct date date;
    enum time_result result = take_date(&text, format, &date);
    if (result != TIME_READ) return result;
    int64_t of_day_ms = 0, offset_ms = 0;
    if (text.size && !ascii_take(&text, 'T') && !ascii_take(&text, 't')) take_separators(&text);
    if (text.size && !(take_time_of_day(&text, &of_day_ms) && parse_offset(text, &offset_ms)))
        return TIME_INVALID;
    *time_ms = days_since_1970(date) * DAY_S * 1000 + of_day_ms - offset_ms;
    return TIME_READ;
}

static inline bool fixes_unit(enum time_format format) {
    return format == TIME_SECONDS || format == TIME_MILLISECONDS || format == TIME_SPREADSHEET;
}

static enum time_result count_to_ms(double count, enum time_format format, int64_t *time_ms) {
    double ms = format == TIME_MILLISECONDS  ? count
                : format == TIME_SPREADSHEET ? (count - SPREADSHEET_DAY_OF_1970) * DAY_S * 1000
                                             : count * 1000;
    for (int finer = 0; !fixes_unit(format) && finer < 3 && ms >= TIME_SECONDS_MAX * 1000; finer++)
        ms /= 1000;
    if (!(fabs(ms) < TIME_SECONDS_MAX * 1000)) return TIME_INVALID;
    *time_ms = (int64_t)(ms + copysign(0.5, ms));
    return TIME_READ;
}

bool time_is_packed_date(struct bytes text) {
    int64_t digits;
    return text.size == 8 && ascii_take_digits(&text, 8, &digits) == 8 &&
           digits > PACKED_DATE_MIN && digits < PACKED_DATE_MAX &&
           date_exists((struct date){digits / 10000, digits / 100 % 100, digits % 100});
}

static void explain_invalid(struct bytes text, enum time_format format, struct error *error) {
    int64_t unused;
    bool by_day = parse_date(text, TIME_DAY_FIRST, &unused) == TIME_READ;
    bool by_month = parse_date(text, TIME_MONTH_FIRST, &unused) == TIME_READ;
    if (by_day != by_month)
        error_set(error,
                  "the date '%.*s' has its %s first, but %s are read with the %s first; "
                  "--time-format sets the order",
                  EXCERPT_ARG(text), by_day ? "day" : "month",
                  format == TIME_AUTO ? "dates with dots" : "the dates here",
                  by_day ? "month" : "day");
    else
        error_set(error,
                  "the time '%.*s' is neither a plain number of seconds or milliseconds, nor a "
                  "date such as 2024-05-01T12:00:00Z",
                  EXCERPT_ARG(text));
}

enum time_result time_parse(struct bytes text, enum time_format format, int64_t *time_ms,
                            struct error *error) {
    /* Web archives write 20240131120000. As milliseconds, that is centuries ahead. */
    bool packed = text.size == 14 || (format != TIME_SMALL_COUNTS && time_is_packed_date(text));
    if (packed && !fixes_unit(format) && parse_date(text, format, time_ms) == TIME_READ)
        return TIME_READ;
    double count;
    bool dashed = text.size > 4 && text.data[4] == '-';
    bool counted = !dashed && !(format == TIME_PACKED_DATES && text.size == 8);
    enum time_result result = counted && number_parse(text, false, &count)
                                  ? count_to_ms(count, format, time_ms)
                                  : parse_date(text, format, time_ms);
    if (result == TIME_AMBIGUOUS)
        error_set(error,
                  "the date '%.*s' is ambiguous: give --time-format day-first or month-first",
                  EXCERPT_ARG(text));
    if (result == TIME_INVALID) explain_invalid(text, format, error);
    return result;
}
