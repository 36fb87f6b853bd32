/* Settings by name. A table of specs drives flags, --help and the reference page alike. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,   /* may be given many times */
    OPTION_CHOICE, /* one of the words in `shape`, which reads "a|b|c" */
    OPTION_INT,
    OPTION_REAL,
    OPTION_SIZE, /* bytes, with K, M, G or T */
};

/* A table ends with {0}. */
struct option_spec {
    const char *name;
    enum option_kind kind;
    const char *shape;    /* what --help shows for the value */
    const char *fallback; /* the default, or NULL for none */
    const char *help;
    double low, high; /* for numbers, unless both are 0 */
    char letter;      /* a short form, such as -n */
    bool stored;      /* fixed when the state is created */
    bool (*check)(const char *value, struct error *error);
};

struct option {
    const struct option_spec *spec;
    VEC(char *) given;
};

/* Zeroed, it knows no options. */
struct options {
    VEC(struct option) all;
};

/* Adding a table twice changes nothing. */
void options_add(struct options *options, const struct option_spec *table);
/* NULL if no table has the name. */
struct option *options_find(const struct options *options, struct bytes name);
/* Checks the value. It replaces an earlier one, except in a list. A flag takes true or false. */
MUST_USE bool options_set(struct options *options, const char *name, const char *value,
                          struct error *error);
void options_unset(struct options *options, const char *name);
struct options options_copy(const struct options *options);
void options_free(struct options *options);

/* Asking for a name that no table has is a bug. */
bool options_given(const struct options *options, const char *name);
/* NULL if the option is not given and has no default. */
const char *options_text(const struct options *options, const char *name);
bool options_is(const struct options *options, const char *name, const char *word);
bool options_flag(const struct options *options, const char *name);
double options_real(const struct options *options, const char *name);
/* For OPTION_INT and OPTION_SIZE. */
int64_t options_int(const struct options *options, const char *name);
char *const *options_list(const struct options *options, const char *name, size_t *count);
