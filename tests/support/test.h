/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "base/buffer.h"
#include "base/error.h"

#define TEST(name) static void name(__attribute__((unused)) void **unused)

#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define CASE cmocka_unit_test

/* Unlike cmocka's own, this is known not to return, which the static analyser relies on. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (condition) break;                                                                      \
        print_error(__VA_ARGS__);                                                                  \
        print_error("\n");                                                                         \
        fail();                                                                                    \
        abort();                                                                                   \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    REQUIRE(fabs((double)(actual) - (double)(expected)) <= (tolerance),                            \
            "%.12g is not within %g of %.12g", (double)(actual), (double)(tolerance),              \
            (double)(expected))

/* The path of a file of real data under $KITH_DATA. Without that, the test is skipped. The path
 * lasts until the next call. */
const char *real_data_path(const char *name);

/* A new, empty folder. Free it with scratch_remove(). */
char *scratch_create(void);
void scratch_remove(char *folder);
