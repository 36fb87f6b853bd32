#include "url/url.h"

#include <ada_c.h>
#include <ctype.h>

#include "base/limits.h"
#include "url/path.h"
#include "url/rules.h"

struct url_parser {
    struct url_rules rules;
    struct buffer identity, joined, base;
    size_t base_part_sizes[URL_SCOPES];
    bool base_is_http;
};

const char *url_outcome_text(enum url_outcome outcome) {
    _Static_assert(URL_BYTES_MAX == 8192 && DIRECTORY_DEPTH_MAX == 250, "as the texts say");
    static const char *const texts[] = {
        [URL_OK] = "is valid",
        [URL_OTHER_SCHEME] = "is neither http nor https",
        [URL_INVALID] = "is not valid",
        [URL_TOO_LONG] = "is longer than 8192 bytes",
        [URL_TOO_DEEP] = "is more than 250 directories deep",
    };
    return texts[outcome];
}

struct url_parser *url_parser_open(const struct options *options) {
    struct url_parser *parser = NEW(struct url_parser);
    parser->rules = url_rules_from(options);
    return parser;
}

static void free_buffers(struct url_parser *parser) {
    buffer_free(&parser->identity);
    buffer_free(&parser->joined);
    buffer_free(&parser->base);
}

void url_parser_close(struct url_parser *parser) {
    if (parser) free_buffers(parser);
    free(parser);
}

static struct bytes href_without_fragment(ada_url parsed) {
    ada_string href = ada_get_href(parsed);
    uint32_t hash_start = ada_get_components(parsed)->hash_start;
    return bytes_at(href.data, hash_start == ada_url_omitted ? href.length : hash_start);
}

static bool is_http(struct bytes href) {
    return bytes_start_with(href, bytes_of("https://")) ||
           bytes_start_with(href, bytes_of("http://"));
}

static struct url_parts parts_of(ada_url parsed, struct bytes href) {
    const ada_url_components *at = ada_get_components(parsed);
    size_t name = at->host_start + (href.data[at->host_start] == '@');
    size_t query = at->search_start == ada_url_omitted ? href.size : at->search_start;
    return (struct url_parts){
        .name = bytes_at(href.data + name, at->host_end - name),
        .port = bytes_at(href.data + at->host_end, at->pathname_start - at->host_end),
        .path = bytes_at(href.data + at->pathname_start, query - at->pathname_start),
        .query = bytes_after(href, query),
        .is_domain = ada_get_host_type(parsed) == 0};
}

static enum url_outcome identify(struct url_parser *parser, ada_url parsed, struct url *url) {
    if (!ada_is_valid(parsed)) return URL_INVALID;
    struct bytes href = href_without_fragment(parsed);
    if (!is_http(href)) return URL_OTHER_SCHEME;
    url->spelling = href.data[4] == 's' ? SPELLING_HTTPS : 0;
    url_rules_apply(&parser->rules, parts_of(parsed, href), &parser->identity, url);
    if (parser->identity.size > URL_BYTES_MAX) return URL_TOO_LONG;
    if (url->path.size > DIRECTORY_DEPTH_MAX &&
        path_depth(path_directory(url->path, false)) > DIRECTORY_DEPTH_MAX)
        return URL_TOO_DEEP;
    return URL_OK;
}

static enum url_outcome identify_and_free(struct url_parser *parser, ada_url parsed,
                                          struct url *url) {
    enum url_outcome outcome = identify(parser, parsed, url);
    ada_free(parsed);
    return outcome;
}

enum url_outcome url_parse(struct url_parser *parser, struct bytes text, struct url *url) {
    return identify_and_free(parser, ada_parse(text.data, text.size), url);
}

static struct bytes join(struct url_parser *parser, struct bytes head, struct bytes tail) {
    parser->joined.size = 0;
    buffer_add(&parser->joined, head);
    buffer_add(&parser->joined, tail);
    return buffer_bytes(&parser->joined);
}

static void take_as_base(struct url_parser *parser, ada_url parsed) {
    struct bytes href = href_without_fragment(parsed);
    parser->base.size = 0;
    buffer_add(&parser->base, href);
    parser->base_is_http = is_http(href);
    size_t *sizes = parser->base_part_sizes;
    sizes[SCOPE_ORIGIN] = sizes[SCOPE_DIRECTORY] = sizes[SCOPE_PAGE] = href.size;
    if (!parser->base_is_http) return;
    sizes[SCOPE_ORIGIN] = ada_get_components(parsed)->pathname_start;
    sizes[SCOPE_DIRECTORY] =
        sizes[SCOPE_ORIGIN] + path_directory(bytes_after(href, sizes[SCOPE_ORIGIN]), false).size;
}

enum url_outcome url_enter_page(struct url_parser *parser, struct bytes text, struct url *url) {
    ada_url parsed = ada_parse(text.data, text.size);
    if (ada_is_valid(parsed)) take_as_base(parser, parsed);
    return identify_and_free(parser, parsed, url);
}

enum url_outcome url_parse_typed(struct url_parser *parser, struct bytes text, struct url *url) {
    /* What follows the first colon tells a scheme from a host with a port. */
    size_t at = 0;
    while (at < text.size && !strchr(":/?#[", text.data[at])) at++;
    bool has_scheme =
        at + 1 < text.size && text.data[at] == ':' && !isdigit((unsigned char)text.data[at + 1]);
    return url_enter_page(parser, join(parser, bytes_of(has_scheme ? "" : "http://"), text), url);
}

static ada_url parse_with_base(struct url_parser *parser, struct bytes href) {
    return ada_parse_with_base(href.data, href.size, buffer_text(&parser->base), parser->base.size);
}

void url_rebase(struct url_parser *parser, struct bytes href) {
    ada_url parsed = parse_with_base(parser, href);
    if (ada_is_valid(parsed)) take_as_base(parser, parsed);
    ada_free(parsed);
}

/* SCOPE_PAGE is always right, so anything unusual gets that. The standard removes tabs and line
 * ends from anywhere, and controls and spaces from the ends. */
enum url_scope url_scope_of(const struct url_parser *parser, struct bytes href) {
    if (is_http(href)) return SCOPE_NOTHING;
    if (!parser->base_is_http || href.size == 0) return SCOPE_PAGE;
    unsigned char first = (unsigned char)href.data[0];
    if (first == '/') {
        unsigned char second = href.size > 1 ? (unsigned char)href.data[1] : 'x';
        return second == '/' || second == '\\' || second <= ' ' ? SCOPE_PAGE : SCOPE_ORIGIN;
    }
    if (first <= ' ' || first == '\\' || first == '?' || first == '#') return SCOPE_PAGE;
    const char *colon = memchr(href.data, ':', href.size);
    bool may_have_scheme = colon && !memchr(href.data, '/', (size_t)(colon - href.data));
    return may_have_scheme ? SCOPE_PAGE : SCOPE_DIRECTORY;
}

struct bytes url_base_part(const struct url_parser *parser, enum url_scope scope) {
    return bytes_at(buffer_bytes(&parser->base).data, parser->base_part_sizes[scope]);
}

/* ada's C interface parses the base anew with every href. Where the href only continues a part of
 * the base, one parse of the two joined gives the same URL. */
enum url_outcome url_resolve(struct url_parser *parser, struct bytes href, struct url *url) {
    enum url_scope scope = url_scope_of(parser, href);
    if (scope == SCOPE_NOTHING) return url_parse(parser, href, url);
    if (scope == SCOPE_PAGE) return identify_and_free(parser, parse_with_base(parser, href), url);
    return url_parse(parser, join(parser, url_base_part(parser, scope), href), url);
}

void url_add_order_key(struct buffer *key, struct bytes url) {
    struct url_parser parser = {0};
    struct url page;
    if (url_parse(&parser, url, &page) == URL_OK)
        url_add_text(key, page.host, path_directory(page.path, false));
    else
        buffer_add(key, url);
    free_buffers(&parser);
}
