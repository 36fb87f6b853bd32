#include <math.h>
#include <stdlib.h>

#include "base/ascii.h"
#include "events/values.h"

enum { EXACT_DIGITS_MAX = 15 };

static bool parse_any_number(struct bytes text, double *number) {
    char copy[64], *end;
    if (!text.size || text.size >= sizeof copy) return false;
    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)(text.data[i] == ',' ? '.' : text.data[i]);
    copy[text.size] = '\0';
    *number = strtod(copy, &end);
    return strspn(copy, "0123456789+-.eE") == text.size && !*end && isfinite(*number);
}

bool number_parse(struct bytes text, bool decimal_comma, double *number) {
    struct bytes rest = text;
    bool negative = ascii_take(&rest, '-');
    int64_t whole, fraction = 0, unit = 1;
    size_t digits = ascii_take_digits(&rest, EXACT_DIGITS_MAX, &whole), places = 0;
    bool comma = ascii_take(&rest, ',');
    if (comma || ascii_take(&rest, '.'))
        places = ascii_take_digits(&rest, EXACT_DIGITS_MAX - digits, &fraction);
    if (rest.size || !digits) return parse_any_number(text, number);
    if (comma && !decimal_comma && places == 3 && digits <= 3 && whole) return false;
    *number = (double)(negative ? -whole : whole);
    if (!places && whole) return true;
    /* Both sides of the division are exact, so it rounds as strtod() would. */
    while (places--) unit *= 10;
    *number = (double)(whole * unit + fraction) / (double)unit;
    if (negative) *number = -*number;
    return true;
}
