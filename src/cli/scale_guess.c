#include "cli/scale_guess.h"

#include <math.h>

#include "runtime/settings.h"

static const char seen_note[] = "ratings-seen";

struct scale scale_given_or_guessed(const struct options *options, struct scale seen) {
    struct scale given;
    return scale_from_options(options, &given) ? given : scale_guess(seen);
}

static bool load_seen(struct tables *tables, struct scale *seen) {
    struct arena arena = {0};
    struct bytes note = tables_note(tables, seen_note, &arena);
    bool found = note.data && scale_parse(note.data, seen);
    arena_free(&arena);
    return found;
}

bool scale_is_guessed(const struct embedded *bus) {
    const Kith__Setting *setting = settings_find(bus->engine.tables->settings, "scale");
    return setting && setting->guessed;
}

bool scale_guess_widen(struct embedded *bus, struct scale seen, struct error *error) {
    struct tables *tables = bus->engine.tables;
    const char *current = options_text(bus->config.options, "scale");
    if (current && !scale_is_guessed(bus)) return true;
    struct scale before;
    if (load_seen(tables, &before))
        seen = (struct scale){fmin(before.low, seen.low), fmax(before.high, seen.high)};
    tables_put_note(tables, seen_note, bytes_of(scale_format(seen).text));

    struct scale_text guess = scale_format(scale_guess(seen));
    if (current && strcmp(current, guess.text) == 0) return true;
    if (!embedded_guess(bus, "scale", guess.text, error)) return false;
    embedded_restart(bus);
    return true;
}

bool scale_guess_check(struct embedded *bus, struct error *error) {
    struct scale seen, scale;
    if (load_seen(bus->engine.tables, &seen) && scale_from_options(bus->config.options, &scale) &&
        !scale_holds(scale, seen))
        return FAIL(error, "--scale %s does not hold the stored ratings, which run from %g to %g",
                    scale_format(scale).text, seen.low, seen.high);
    return true;
}
