#include <stdio.h>

#include "base/random.h"
#include "support/test.h"
#include "url/path.h"
#include "url/rules.h"
#include "json/reader.h"

static void expect_identity(const char *option, const char *value, const char *text,
                            const char *expected) {
    struct options options = {0};
    struct error error;
    options_add(&options, url_options);
    if (option) assert_true(options_set(&options, option, value, &error));
    struct url_parser *parser = url_parser_open(&options);
    struct url url;
    struct buffer identity = {0};
    assert_int_equal(url_parse_typed(parser, bytes_of(text), &url), URL_OK);
    buffer_printf(&identity, "%.*s %.*s", BYTES_ARG(url.host), BYTES_ARG(url.path));
    assert_string_equal(buffer_text(&identity), expected);
    buffer_free(&identity);
    url_parser_close(parser);
    options_free(&options);
}

TEST(identity_drops_what_is_only_spelling) {
    expect_identity(NULL, NULL, "https://u:p@WWW.A.org.:443/x/../y?q#f", "a.org /y?q");
    expect_identity(NULL, NULL, "http://www.www.a.org:443/?", "www.a.org:443 /?");
    expect_identity(NULL, NULL, "a.org:8080/go?to=http://b.org/",
                    "a.org:8080 /go?to=http://b.org/");
    expect_identity(NULL, NULL, "www.", "www /");
}

TEST(each_option_changes_the_identity) {
    expect_identity("keep-www", "true", "www.a.org/", "www.a.org /");
    expect_identity("fold-index", "true", "a.org/b/Index.HTML?x", "a.org /b/?x");
    expect_identity("fold-index", "true", "a.org/index.html/index.htmlx",
                    "a.org /index.html/index.htmlx");
    expect_identity("drop-parameter", "utm_*", "a.org/?utm_a=1&b=2&utm_c&d", "a.org /?b=2&d");
    expect_identity("drop-parameter", "b", "a.org/x?b=2", "a.org /x");
    expect_identity("drop-parameter", "b", "a.org/x?bb=2&", "a.org /x?bb=2&");
    expect_identity("drop-sessions", "true", "a.org/x;jsessionid=1;v=2?PHPSESSID=3&y",
                    "a.org /x;v=2?y");
    expect_identity("by-domain", "true", "www.x.docs.a.co.uk:81/y", "a.co.uk:81 /<x.docs>/y");
    expect_identity("by-domain", "true", "10.1.2.3/y", "10.1.2.3 /y");
}

TEST(a_final_slash_may_be_a_file) {
    const char *cases[][3] = {{"/", "/", "/"},
                              {"/a/b/?x/y", "/a/b/", "/a/"},
                              {"/a/b", "/a/", "/a/"},
                              {"/<docs>/", "/<docs>/", "/<docs>/"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (int as_file = 0; as_file < 2; as_file++)
            assert_true(bytes_equal(path_directory(bytes_of(cases[i][0]), as_file),
                                    bytes_of(cases[i][1 + as_file])));
}

TEST(spellings_share_an_order_key) {
    struct buffer key = {0};
    url_add_order_key(&key, bytes_of("http://www.A.org/x/index.html?sid=1"));
    url_add_order_key(&key, bytes_of("https://a.org/x/"));
    url_add_order_key(&key, bytes_of("no url"));
    assert_string_equal(buffer_text(&key), "a.org/x/a.org/x/no url");
    buffer_free(&key);
}

/* url_rebase() always takes ada's own way, so an empty href after it is the plain answer. */
TEST(joining_equals_resolving) {
    const char *pieces[] = {"/",  "\\", ".",   "..",    "a",  ":", "?",  "#",        " ",
                            "\t", "\n", "%2e", "http:", "//", "@", "C|", "\xc3\xa9", "https://"};
    struct url_parser *fast = url_parser_open(NULL), *plain = url_parser_open(NULL);
    struct random random = {1};
    struct bytes page = bytes_of("http://u@a.org:81/b/c d/e?f/g");
    struct buffer href = {0};
    size_t joined = 0;
    for (int i = 0; i < 50000; i++) {
        href.size = 0;
        for (uint32_t n = random_below(&random, 6); n > 0; n--)
            buffer_add(&href, bytes_of(pieces[random_below(&random, COUNT_OF(pieces))]));
        struct url got, expected;
        assert_int_equal(url_enter_page(fast, page, &got), URL_OK);
        assert_int_equal(url_enter_page(plain, page, &expected), URL_OK);
        enum url_scope scope = url_scope_of(fast, buffer_bytes(&href));
        if (scope != SCOPE_ORIGIN && scope != SCOPE_DIRECTORY) continue;
        joined++;
        url_rebase(plain, buffer_bytes(&href));
        assert_int_equal(url_resolve(plain, bytes_of(""), &expected), URL_OK);
        assert_int_equal(url_resolve(fast, buffer_bytes(&href), &got), URL_OK);
        REQUIRE(bytes_equal(got.host, expected.host) && bytes_equal(got.path, expected.path),
                "'%s' gave %.*s, not %.*s", buffer_text(&href), BYTES_ARG(got.path),
                BYTES_ARG(expected.path));
    }
    assert_true(joined > 10000);
    buffer_free(&href);
    url_parser_close(fast);
    url_parser_close(plain);
}

static struct bytes member(const struct json *test, const char *name) {
    return json_text(json_member(test, name));
}

static void check_standard_case(struct url_parser *parser, const struct json *test) {
    struct url url;
    const struct json *base = json_member(test, "base");
    enum url_outcome outcome;
    if (base && base->type == JSON_STRING) {
        assert_int_equal(url_enter_page(parser, bytes_of("http://page.test/"), &url), URL_OK);
        url_rebase(parser, base->text);
        outcome = url_resolve(parser, member(test, "input"), &url);
    } else {
        outcome = url_parse(parser, member(test, "input"), &url);
    }
    struct bytes protocol = member(test, "protocol"), href = member(test, "href");
    bool is_http =
        bytes_equal(protocol, bytes_of("http:")) || bytes_equal(protocol, bytes_of("https:"));
    REQUIRE(is_http == (outcome == URL_OK), "'%.*s' %s", BYTES_ARG(member(test, "input")),
            url_outcome_text(outcome));
    if (!is_http) return;

    struct bytes name = member(test, "hostname"), port = member(test, "port");
    if (name.size > 1 && name.data[name.size - 1] == '.') name.size--;
    struct buffer expected = {0};
    buffer_printf(&expected, "%.*s%s%.*s", BYTES_ARG(name), port.size ? ":" : "", BYTES_ARG(port));
    bool same_host = bytes_equal(url.host, buffer_bytes(&expected));
    expected.size = 0;
    buffer_add(&expected, bytes_after(href, strlen("https://")));
    const char *path = strchr(buffer_text(&expected), '/');
    REQUIRE(same_host && bytes_equal(url.path, bytes_at(path, strcspn(path, "#"))),
            "%.*s%.*s is not %.*s", BYTES_ARG(url.host), BYTES_ARG(url.path), BYTES_ARG(href));
    buffer_free(&expected);
}

/* The http and https cases give their URL, and all others none. */
TEST(the_url_standards_cases) {
    FILE *file = fopen(real_data_path("urls/urltestdata.json"), "re");
    REQUIRE(file, "cannot read the cases");
    struct buffer text = {0};
    buffer_printf(&text, "{\"cases\":");
    while (!feof(file) && !ferror(file))
        text.size += fread(buffer_reserve(&text, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
    buffer_add_char(&text, '}');
    struct error error;
    struct json_parser *json = json_parser_open();
    const struct json *all = json_parse(json, buffer_bytes(&text), &error);
    REQUIRE(all, "%s", error.text);

    struct options options = {0};
    options_add(&options, url_options);
    assert_true(options_set(&options, "keep-www", "true", &error));
    struct url_parser *parser = url_parser_open(&options);
    size_t count = 0;
    for (const struct json *test = json_first(all->first); test; test = test->next) {
        if (test->type != JSON_OBJECT) continue;
        check_standard_case(parser, test);
        count++;
    }
    assert_true(count > 800);
    url_parser_close(parser);
    options_free(&options);
    json_parser_close(json);
    buffer_free(&text);
}

RUN_TESTS(CASE(the_url_standards_cases), CASE(identity_drops_what_is_only_spelling),
          CASE(each_option_changes_the_identity), CASE(a_final_slash_may_be_a_file),
          CASE(spellings_share_an_order_key), CASE(joining_equals_resolving))
