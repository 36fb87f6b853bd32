#include "cli/arguments.h"

/* Finds the option that a word names. *attached is its "=value" part or "-n5"'s 5, or NULL. */
static const struct option *option_named(const struct options *options, const char *word,
                                         const char **attached) {
    if (word[1] == '-') {
        size_t length = strcspn(word + 2, "=");
        *attached = word[2 + length] ? word + 3 + length : NULL;
        return options_find(options, bytes_at(word + 2, length));
    }
    *attached = word[2] ? word + 2 : NULL;
    VEC_EACH (option, &options->all)
        if (option->spec->letter == word[1]) return option;
    return NULL;
}

bool arguments_parse(struct options *options, char **words, size_t count, size_t *others,
                     struct error *error) {
    *others = 0;
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        char *word = words[i];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            words[(*others)++] = word;
            continue;
        }
        options_ended = strcmp(word, "--") == 0;
        if (options_ended) continue;

        const char *value;
        const struct option *option = option_named(options, word, &value);
        if (!option || !option->spec->help)
            return FAIL(error, "there is no option %.*s", (int)strcspn(word, "="), word);
        if (!value && option->spec->kind == OPTION_FLAG) value = "true";
        if (!value && ++i == count) return FAIL(error, "%s needs a value", word);
        if (!options_set(options, option->spec->name, value ? value : words[i], error))
            return false;
    }
    return true;
}
