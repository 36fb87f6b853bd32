#include "base/error.h"

#include <stdio.h>

void error_set_list(struct error *error, const char *format, va_list arguments) {
    struct error made; /* the arguments may point into *error */
    vsnprintf(made.text, sizeof made.text, format, arguments);
    *error = made;
}

void error_set(struct error *error, const char *format, ...) {
    ERROR_SET_VARIADIC(error, format);
}

void error_prefix(struct error *error, const char *format, ...) {
    struct error context;
    ERROR_SET_VARIADIC(&context, format);
    error_set(error, "%s: %s", context.text, error->text);
}
