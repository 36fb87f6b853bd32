/* A fallible function returns false or NULL, and says why in its last argument. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/check.h"

struct error {
    char text[1024];
};

PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);
/* Puts "context: " in front of the error, on its way up. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *error, const char *format, ...);

void error_set_list(struct error *error, const char *format, va_list arguments);
/* error_set(), with the arguments after `format` of the function that this stands in. */
#define ERROR_SET_VARIADIC(error, format)                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        error_set_list(error, format, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

/* The first two, as false expressions: `return FAIL(error, "no such host");`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), false)
