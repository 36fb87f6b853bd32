/* One line on standard error for each call, from any thread. Outside text is made printable. */
#pragma once

#include "base/check.h"

enum log_format {
    LOG_PLAIN, /* for a command that ends by itself */
    LOG_TIMED, /* for a service */
    LOG_JSON,
};

enum log_level { LOG_INFO, LOG_WARNING, LOG_ERROR };

/* Call these before any other thread starts. */
void log_set_format(enum log_format format);
void log_set_lowest_level(enum log_level level);

PRINTF_LIKE(2, 3) void log_line(enum log_level level, const char *format, ...);

#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_line(LOG_ERROR, __VA_ARGS__)
