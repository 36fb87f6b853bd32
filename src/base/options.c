#include "base/options.h"

#include <ctype.h>
#include <math.h>

void options_add(struct options *options, const struct option_spec *table) {
    for (const struct option_spec *spec = table; spec && spec->name; spec++) {
        const struct option *known = options_find(options, bytes_of(spec->name));
        INVARIANT(!known || known->spec == spec);
        if (!known) VEC_PUSH(&options->all, (struct option){.spec = spec});
    }
}

struct option *options_find(const struct options *options, struct bytes name) {
    VEC_EACH (option, &options->all)
        if (bytes_equal(bytes_of(option->spec->name), name)) return option;
    return NULL;
}

/* NaN if the text is no number of this kind. */
static double parse_number(enum option_kind kind, const char *text) {
    static const char units[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    if (end == text || !isfinite(number)) return NAN;
    const char *unit = kind == OPTION_SIZE && *end ? strchr(units, toupper(*end)) : NULL;
    if (unit) {
        number = floor(ldexp(number, 10 * (int)(unit - units + 1)));
        end++;
    }
    bool whole = number == floor(number) && fabs(number) <= 0x1p53;
    return *end == '\0' && (whole || kind == OPTION_REAL) ? number : NAN;
}

static bool check_number(const struct option_spec *spec, const char *value, struct error *error) {
    double number = parse_number(spec->kind, value);
    if (isnan(number))
        return FAIL(error, "'%s' is not %s", value,
                    spec->kind == OPTION_REAL  ? "a number"
                    : spec->kind == OPTION_INT ? "a whole number"
                                               : "a size such as 512M or 2G");
    if ((spec->low != 0 || spec->high != 0) && (number < spec->low || number > spec->high))
        return FAIL(error, "%s is not between %.15g and %.15g", value, spec->low, spec->high);
    return true;
}

static bool check_choice(const char *choices, const char *value, struct error *error) {
    for (const char *word = choices;; word++) {
        size_t length = strcspn(word, "|");
        if (bytes_equal(bytes_at(word, length), bytes_of(value))) return true;
        word += length;
        if (!*word) return FAIL(error, "'%s' is not one of %s", value, choices);
    }
}

static bool check_kind(const struct option_spec *spec, const char *value, struct error *error) {
    switch (spec->kind) {
    case OPTION_FLAG: return check_choice("true|false", value, error);
    case OPTION_CHOICE: return check_choice(spec->shape, value, error);
    case OPTION_INT:
    case OPTION_REAL:
    case OPTION_SIZE: return check_number(spec, value, error);
    default: return true;
    }
}

static void forget_values(struct option *option) {
    VEC_EACH (value, &option->given) free(*value);
    VEC_FREE(&option->given);
}

bool options_set(struct options *options, const char *name, const char *value,
                 struct error *error) {
    struct option *option = options_find(options, bytes_of(name));
    if (!option) return FAIL(error, "there is no option --%s", name);
    const struct option_spec *spec = option->spec;
    if (!check_kind(spec, value, error) || (spec->check && !spec->check(value, error)))
        return FAIL_WITHIN(error, "--%s", name);
    char *copy = memory_text(bytes_of(value));
    if (spec->kind != OPTION_LIST) forget_values(option);
    VEC_PUSH(&option->given, copy);
    return true;
}

void options_free(struct options *options) {
    VEC_EACH (option, &options->all) forget_values(option);
    VEC_FREE(&options->all);
}

static struct option *known(const struct options *options, const char *name) {
    struct option *option = options_find(options, bytes_of(name));
    INVARIANT(option);
    return option;
}

void options_unset(struct options *options, const char *name) {
    forget_values(known(options, name));
}

struct options options_copy(const struct options *options) {
    struct options copy = {0};
    VEC_EACH (option, &options->all) {
        struct option twin = {.spec = option->spec};
        VEC_EACH (value, &option->given) VEC_PUSH(&twin.given, memory_text(bytes_of(*value)));
        VEC_PUSH(&copy.all, twin);
    }
    return copy;
}

bool options_given(const struct options *options, const char *name) {
    return known(options, name)->given.count > 0;
}

const char *options_text(const struct options *options, const char *name) {
    const struct option *option = known(options, name);
    return option->given.count ? option->given.items[0] : option->spec->fallback;
}

bool options_is(const struct options *options, const char *name, const char *word) {
    const char *text = options_text(options, name);
    return text && strcmp(text, word) == 0;
}

bool options_flag(const struct options *options, const char *name) {
    return options_is(options, name, "true");
}

double options_real(const struct options *options, const char *name) {
    const char *text = options_text(options, name);
    INVARIANT(text);
    return parse_number(known(options, name)->spec->kind, text);
}

int64_t options_int(const struct options *options, const char *name) {
    return (int64_t)options_real(options, name);
}

char *const *options_list(const struct options *options, const char *name, size_t *count) {
    const struct option *option = known(options, name);
    *count = option->given.count;
    return option->given.items;
}
