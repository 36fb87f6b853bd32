#include "formats/cells.h"

#include "base/ascii.h"
#include "events/values.h"

/* As seconds, a day in 1973. No scale of ratings comes near it. */
#define TIME_LIKE_MIN 1e8

bool cell_is_number(struct bytes text) {
    double number;
    return number_parse(text, true, &number);
}

bool cell_looks_like_time(struct bytes text) {
    double number;
    return number_parse(text, true, &number) && number >= TIME_LIKE_MIN;
}

bool type_is_hyperlink(struct bytes type) {
    return ascii_is_among(ascii_trim(type), "hyperlink href ahref");
}

bool row_is_comment(const struct row *row) {
    return row->raw.size > 1 && (row->raw.data[0] == '#' || row->raw.data[0] == '%') &&
           row->raw.data[1] == ' ';
}

bool row_names_movie(const struct row *row) {
    if (row->count != 1) return false;
    struct bytes rest = row->cells[0];
    return ascii_ends_with(rest, ":") && cell_is_number(ascii_take_until(&rest, ':')) && !rest.size;
}
