/* Compile-time and run-time checks of our own code. Bad input is never handled with these. */
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Stops the process, in every build, when a bug has made the condition false. */
#define INVARIANT(condition)                                                                       \
    (__builtin_expect(!!(condition), 1) ? (void)0                                                  \
                                        : invariant_broken(#condition, __FILE_NAME__, __LINE__))

_Noreturn void invariant_broken(const char *condition, const char *file, int line);
