#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "events/values.h"
#include "support/test.h"

static void expect_time(const char *text, int64_t expected_ms) {
    int64_t time_ms = 0;
    struct error error = {""};
    REQUIRE(time_parse(bytes_of(text), TIME_AUTO, &time_ms, &error) == TIME_READ &&
                time_ms == expected_ms,
            "'%s' gave %lld %s", text, (long long)time_ms, error.text);
}

TEST(one_instant_in_many_spellings) {
    const char *const spellings[] = {
        "1715605200",
        "1715605200000",
        "1715605200000000",
        "1715605200000000000",
        "1.7156052e9",
        "2024-05-13T13:00:00Z",
        "2024-05-13 13:00",
        "2024-05-13t18:30:00+05:30",
        "2024-05-13T09:00:00.000000-0400",
        "2024-05-13 13:00:00 UTC",
        "2024/05/13 14:00 +01",
        "20240513130000",
        "20240513T130000Z",
        "13.05.2024 13:00",
        "5/13/2024 1:00:00 PM",
        "13-May-2024 13:00",
        "5/13/24 13:00",
        "13.05.24 13:00",
        "13-May-24 13:00",
        "Mon, 13 May 2024 13:00:00 GMT",
        "May 13, 2024, 1:00 pm",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) expect_time(spellings[i], 1715605200000);
    expect_time("1715605200.25", 1715605200250);
    expect_time("1970-01-01T00:00:00.1239Z", 123);
    expect_time("1/1/1970 12:30 AM", 1800000);
    expect_time("20240513", 1715558400000);
    expect_time("20240599", 20240599000);
    expect_time("31/12/99", 946598400000);
    expect_time("0", 0);
    expect_time("-5", -5000);
}

TEST(what_is_no_time_is_refused) {
    const char *const broken[] = {
        "",
        "soon",
        "2023-02-29",
        "2024-13-01",
        "2024-05-13T25:00",
        "2024-05-13T12:60",
        "1e300",
        "2024-05-13T12:00 CET",
        "2024-05-13T12:00+",
        "13/13/2024",
        "1/2/245",
        "May 13 12:00",
        "2024-05",
        "NaN",
    };
    int64_t time_ms;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        REQUIRE(time_parse(bytes_of(broken[i]), TIME_AUTO, &time_ms, &error) == TIME_INVALID,
                "'%s' was read", broken[i]);
}

TEST(dates_agree_with_the_c_library) {
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        time_t seconds = (time_t)(random_next(&random) % 20000000000) - 10000000000;
        struct tm parts;
        char text[64];
        strftime(text, sizeof text, i % 2 ? "%FT%TZ" : "%a, %d %B %Y %I:%M:%S %p",
                 gmtime_r(&seconds, &parts));
        expect_time(text, seconds * 1000);
    }
}

TEST(numbers_agree_with_strtod) {
    struct random random = {2};
    double number;
    for (int i = 0; i < 50000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%.*f", (int)random_below(&random, 20),
                 (random_unit(&random) - 0.5) * pow(10, random_below(&random, 18)));
        REQUIRE(number_parse(bytes_of(text), false, &number) && number == strtod(text, NULL),
                "%s gave %.17g", text, number);
    }
    const char *const broken[] = {"", "-", ".", "inf", "nan", "0x10", "1e999", "4 stars", "1,234"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_false(number_parse(bytes_of(broken[i]), false, &number));
    assert_true(number_parse(bytes_of("1,234"), true, &number) && number == 1.234);
}

RUN_TESTS(CASE(one_instant_in_many_spellings), CASE(what_is_no_time_is_refused),
          CASE(dates_agree_with_the_c_library), CASE(numbers_agree_with_strtod))
