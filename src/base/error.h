/* A fallible function returns false or NULL, and says why in its last argument. */
#pragma once

#include <stdbool.h>

#include "base/check.h"

struct error {
    char text[1024];
};

PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);
/* Puts "context: " in front of the error, on its way up. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *error, const char *format, ...);

/* The same, as false expressions: `return FAIL(error, "no such host");`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), false)
