#include "runtime/settings.h"

#include "base/ascii.h"
#include "system/entropy.h"

char *settings_value_of(const struct option *option, struct arena *arena) {
    if (option->given.count == 0) {
        const char *fallback = option->spec->fallback;
        if (option->spec->kind == OPTION_FLAG) fallback = "false";
        if (option->spec->kind == OPTION_LIST) fallback = "";
        return fallback ? arena_text(arena, bytes_of(fallback)) : NULL;
    }
    struct buffer joined = {0};
    VEC_EACH (value, &option->given)
        buffer_printf(&joined, "%s%s", joined.size ? "\n" : "", *value);
    char *text = arena_text(arena, buffer_bytes(&joined));
    buffer_free(&joined);
    return text;
}

static bool take_value(struct options *options, const struct option_spec *spec, const char *stored,
                       struct arena *arena, struct error *error) {
    if (spec->kind != OPTION_LIST) return options_set(options, spec->name, stored, error);
    char *rest = arena_text(arena, bytes_of(stored));
    for (char *value; (value = strtok_r(rest, "\n", &rest));)
        if (!options_set(options, spec->name, value, error)) return false;
    return true;
}

Kith__Setting *settings_find(const Kith__Settings *settings, const char *name) {
    for (size_t i = 0; i < settings->n_values; i++)
        if (strcmp(settings->values[i]->name, name) == 0) return settings->values[i];
    return NULL;
}

uint32_t settings_partitions(const Kith__Settings *settings) {
    const Kith__Setting *partitions = settings ? settings_find(settings, "partitions") : NULL;
    return (uint32_t)strtod(partitions ? partitions->value : PARTITIONS_DEFAULT, NULL);
}

Kith__Settings *settings_with(const Kith__Settings *settings, const char *name, const char *value,
                              bool guessed, struct arena *arena) {
    Kith__Setting *setting = ARENA_ARRAY(arena, Kith__Setting, 1);
    kith__setting__init(setting);
    setting->name = arena_text(arena, bytes_of(name));
    setting->value = arena_text(arena, bytes_of(value));
    setting->guessed = guessed;

    Kith__Settings *changed = ARENA_ARRAY(arena, Kith__Settings, 1);
    *changed = *settings;
    changed->values = ARENA_ARRAY(arena, Kith__Setting *, settings->n_values + 1);
    changed->n_values = 0;
    for (size_t i = 0; i < settings->n_values; i++)
        if (strcmp(settings->values[i]->name, name) != 0)
            changed->values[changed->n_values++] = settings->values[i];
    changed->values[changed->n_values++] = setting;
    return changed;
}

static Kith__Settings *create(const struct options *options, struct arena *arena) {
    Kith__Settings *settings = ARENA_ARRAY(arena, Kith__Settings, 1);
    kith__settings__init(settings);
    settings->format_version = FORMAT_VERSION;
    settings->hash_seed = entropy_draw();
    VEC_EACH (option, &options->all) {
        const char *value = option->spec->stored ? settings_value_of(option, arena) : NULL;
        if (value) settings = settings_with(settings, option->spec->name, value, false, arena);
    }
    return settings;
}

static bool has_lines_of(struct bytes text, struct bytes other) {
    while (other.size) {
        struct bytes wanted = ascii_take_until(&other, '\n'), rest = text;
        while (!bytes_equal(ascii_take_until(&rest, '\n'), wanted))
            if (rest.size == 0) return false;
    }
    return true;
}

/* A list may come in any order, and a number or a range of them in any spelling. */
static bool means_the_same(const struct option_spec *spec, const char *a, const char *b) {
    if (spec->kind == OPTION_LIST)
        return has_lines_of(bytes_of(a), bytes_of(b)) && has_lines_of(bytes_of(b), bytes_of(a));
    for (char *a_end, *b_end;; a = a_end + 1, b = b_end + 1) {
        if (strtod(a, &a_end) != strtod(b, &b_end)) return false;
        if (*a_end != ':' || *b_end != ':') return strcmp(a_end, b_end) == 0;
    }
}

static bool agree_on(Kith__Settings **settings, struct options *options,
                     const struct option *option, struct arena *arena, struct error *error) {
    const struct option_spec *spec = option->spec;
    const Kith__Setting *setting = settings_find(*settings, spec->name);
    /* A state that is older than an option was made with that option's default. */
    const char *stored =
        setting ? setting->value : settings_value_of(&(struct option){.spec = spec}, arena);
    if (option->given.count == 0) return !stored || take_value(options, spec, stored, arena, error);

    const char *given = settings_value_of(option, arena);
    if (!stored || (setting && setting->guessed))
        *settings = settings_with(*settings, spec->name, given, false, arena);
    else if (!means_the_same(spec, given, stored))
        return FAIL(error,
                    "--%s is '%s', but this state was created with '%s'; leave the option out, or "
                    "start a new state",
                    spec->name, given, stored);
    return true;
}

Kith__Settings *settings_agree(Kith__Settings *stored, struct options *options, struct arena *arena,
                               struct error *error) {
    if (!stored) return create(options, arena);
    if (stored->format_version != FORMAT_VERSION) {
        error_set(error, "the state has format %u, and this kith reads %d; %s",
                  stored->format_version, FORMAT_VERSION,
                  stored->format_version > FORMAT_VERSION ? "use a newer kith"
                                                          : "start a new state");
        return NULL;
    }
    VEC_EACH (option, &options->all)
        if (option->spec->stored && !agree_on(&stored, options, option, arena, error)) return NULL;
    return stored;
}
