#include <ada_c.h>
#include <stdio.h>

#include "base/ascii.h"
#include "base/random.h"
#include "support/test.h"
#include "url/path.h"
#include "url/plain.h"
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

/* ada's answer as "host path", or the outcome's text. */
static const char *resolved_by_ada(const char *base, struct bytes href, struct buffer *out) {
    ada_url parsed = ada_parse_with_base(href.data, href.size, base, strlen(base));
    const char *answer = url_outcome_text(ada_is_valid(parsed) ? URL_OTHER_SCHEME : URL_INVALID);
    if (ada_is_valid(parsed)) ada_set_hash(parsed, "", 0);
    ada_string whole = ada_get_href(parsed), name = ada_get_hostname(parsed);
    ada_string port = ada_get_port(parsed), protocol = ada_get_protocol(parsed);
    if (ascii_is_among(bytes_at(protocol.data, protocol.length), "http: https:")) {
        if (name.length > 1 && name.data[name.length - 1] == '.') name.length--;
        size_t path = ada_get_components(parsed)->pathname_start;
        buffer_printf(out, "%.*s%s%.*s %.*s", (int)name.length, name.data, port.length ? ":" : "",
                      (int)port.length, port.data ? port.data : "", (int)(whole.length - path),
                      whole.data + path);
        answer = buffer_text(out);
    }
    ada_free(parsed);
    return answer;
}

static void add_random_href(struct random *random, struct buffer *href) {
    static const char *const starts[] = {
        "",  "",   "",        "/",        "../",          "../../",         "./",
        "?", "//", "http://", "https://", "http://a.org", "https://a.org/", "http://u@1.2.3.4:81"};
    static const char *const pieces[] = {
        "/", "/", ".", "..",  "a",   "org", "long-name_of~1", "-", "xn--",    "0x1", "7",
        ":", "?", "#", "%2e", "%2E", "%20", "http:",          "@", "\xc3\xa9"};
    buffer_add(href, bytes_of(starts[random_below(random, COUNT_OF(starts))]));
    for (uint32_t n = random_below(random, 8); n > 0; n--) {
        if (random_below(random, 8))
            buffer_add(href, bytes_of(pieces[random_below(random, COUNT_OF(pieces))]));
        else
            buffer_add_char(href, (char)random_below(random, 128));
    }
}

TEST(plain_urls_resolve_as_ada_has_it) {
    const char *bases[] = {"http://u@1.2.3.4:81/b/c d/e?f/g", "https://a.org/", "http://a.org/b//"};
    struct url_parser *parser = url_parser_open(NULL);
    struct random random = {1};
    struct buffer href = {0}, got = {0}, theirs = {0};
    for (size_t i = 0; i < 300000; i++) {
        href.size = got.size = theirs.size = 0;
        add_random_href(&random, &href);
        const char *base = bases[i % COUNT_OF(bases)];
        struct url url;
        assert_int_equal(url_enter_page(parser, bytes_of(base), &url), URL_OK);
        enum url_outcome outcome = url_resolve(parser, buffer_bytes(&href), &url);
        if (outcome == URL_OK)
            buffer_printf(&got, "%.*s %.*s", BYTES_ARG(url.host), BYTES_ARG(url.path));
        else
            buffer_add(&got, bytes_of(url_outcome_text(outcome)));
        const char *expected = resolved_by_ada(base, buffer_bytes(&href), &theirs);
        REQUIRE(strcmp(buffer_text(&got), expected) == 0, "'%s' on %s gave %s, not %s",
                buffer_text(&href), base, buffer_text(&got), expected);
    }
    buffer_free(&href);
    buffer_free(&got);
    buffer_free(&theirs);
    url_parser_close(parser);
}

TEST(usual_urls_are_plain) {
    assert_true(plain_path(bytes_of("/wiki/%E4%B8%AD_(a)/b-c.html?d=1&e[]=~f+g%20h")));
    assert_int_equal(plain_domain_size(bytes_of("www.a-1.org/b")), strlen("www.a-1.org"));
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
          CASE(spellings_share_an_order_key), CASE(plain_urls_resolve_as_ada_has_it),
          CASE(usual_urls_are_plain))
