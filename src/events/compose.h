/* From the fields of a JSON object or a table's row to events. They still need event_check(). */
#pragma once

#include "events/event.h"
#include "events/fields.h"

struct composer {
    struct arena *arena; /* for the events' text */
    enum time_format time_format;
    bool decimal_comma;

    /* A crawler's record of a redirected fetch gives two events, and of a failed one none. */
    union event events[2];
    size_t count;
    const char *skipped; /* with no events, a plural noun to tally the record under */
    bool ambiguous;      /* it failed on something that an option settles for the whole input */
};

/* The message that the fields suggest, or NULL. */
const ProtobufCMessageDescriptor *compose_guess_type(const struct fields *fields);

MUST_USE bool compose(struct composer *composer, const struct fields *fields,
                      const ProtobufCMessageDescriptor *type, struct error *error);
