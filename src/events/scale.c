#include "events/scale.h"

#include <math.h>
#include <stdio.h>

bool scale_parse(const char *text, struct scale *scale) {
    char *colon, *end;
    scale->low = strtod(text, &colon);
    if (colon == text || *colon != ':') return false;
    scale->high = strtod(colon + 1, &end);
    return end != colon + 1 && !*end && scale->low <= scale->high &&
           isfinite(scale->high - scale->low);
}

static bool check_scale(const char *text, struct error *error) {
    struct scale scale;
    return (scale_parse(text, &scale) && scale.low < scale.high) ||
           FAIL(error, "'%s' is not LOW:HIGH with LOW below HIGH, such as 1:5", text);
}

const struct option_spec scale_options[] = {
    {"scale", OPTION_TEXT, "LOW:HIGH", NULL,
     "The range of ratings. Topics and pipes need it; for files it is guessed", .stored = true,
     .check = check_scale},
    {0},
};

bool scale_from_options(const struct options *options, struct scale *scale) {
    const char *text = options_text(options, "scale");
    return text && scale_parse(text, scale);
}

struct scale_text scale_format(struct scale scale) {
    struct scale_text out;
    struct scale again;
    snprintf(out.text, sizeof out.text, "%.15g:%.15g", scale.low, scale.high);
    if (!scale_parse(out.text, &again) || !scale_holds(again, scale))
        snprintf(out.text, sizeof out.text, "%.17g:%.17g", scale.low, scale.high);
    return out;
}

struct scale scale_guess(struct scale seen) {
    static const struct scale usual[] = {{1, 5},  {0.5, 5},  {0, 5},  {1, 10},
                                         {0, 10}, {-10, 10}, {0, 100}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (scale_holds(usual[i], seen)) return usual[i];
    /* One value spans nothing, so zero lends the other end. */
    return seen.low < seen.high ? seen : (struct scale){fmin(seen.low, 0), fmax(seen.high, 0)};
}
