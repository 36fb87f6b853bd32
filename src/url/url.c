#include "url/url.h"

#include <ada_c.h>

#include "base/ascii.h"
#include "base/limits.h"
#include "url/path.h"
#include "url/plain.h"
#include "url/rules.h"

/* A URL as the standard writes it, without its fragment. The text is empty if it is not valid. */
struct serialised {
    struct bytes text;
    size_t name_start, name_end, path_start; /* all 0 unless it is http or https */
    bool is_domain;
};

struct url_parser {
    struct url_rules rules;
    struct buffer identity, joined, base_text;
    struct serialised base;
    size_t base_directory_size;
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
    buffer_free(&parser->base_text);
}

void url_parser_close(struct url_parser *parser) {
    if (parser) free_buffers(parser);
    free(parser);
}

static size_t http_scheme_size(struct bytes text) {
    return bytes_start_with(text, bytes_of("https://"))  ? strlen("https://")
           : bytes_start_with(text, bytes_of("http://")) ? strlen("http://")
                                                         : 0;
}

static struct bytes join(struct buffer *out, struct bytes head, struct bytes tail) {
    out->size = 0;
    buffer_add(out, head);
    buffer_add(out, tail);
    return buffer_bytes(out);
}

/* Frees what ada gave. */
static struct serialised take_parsed(struct url_parser *parser, ada_url parsed) {
    struct serialised url = {0};
    if (ada_is_valid(parsed)) {
        const ada_url_components *at = ada_get_components(parsed);
        ada_string href = ada_get_href(parsed);
        if (at->hash_start != ada_url_omitted) href.length = at->hash_start;
        url.text = join(&parser->joined, bytes_at(href.data, href.length), bytes_of(""));
        if (http_scheme_size(url.text)) {
            url.name_start = at->host_start + (href.data[at->host_start] == '@');
            url.name_end = at->host_end;
            url.path_start = at->pathname_start;
            url.is_domain = ada_get_host_type(parsed) == 0;
        }
    }
    ada_free(parsed);
    return url;
}

/* Whatever the base's origin looks like, ada has passed it. */
static bool take_plain_absolute(struct url_parser *parser, struct bytes text,
                                struct serialised *url) {
    *url = parser->base;
    if (!url->path_start ||
        !bytes_start_with(text, bytes_at(url->text.data, url->path_start + 1))) {
        size_t scheme = http_scheme_size(text);
        size_t name = scheme ? plain_domain_size(bytes_after(text, scheme)) : 0;
        if (name == 0) return false;
        *url = (struct serialised){text, scheme, scheme + name, scheme + name, .is_domain = true};
    }
    url->text = text.size > url->path_start ? text : join(&parser->joined, text, bytes_of("/"));
    return plain_path(bytes_after(url->text, url->path_start));
}

/* What stays of the base's path, once the href's leading dot segments are taken off. */
static struct bytes kept_path(const struct url_parser *parser, struct bytes *href) {
    struct bytes path = bytes_after(parser->base.text, parser->base.path_start);
    if (href->size == 0) return path;
    if (href->data[0] == '/') return bytes_at(path.data, 0);
    if (href->data[0] == '?') return ascii_take_until(&path, '?');
    for (path.size = parser->base_directory_size;;) {
        bool up = bytes_start_with(*href, bytes_of("../"));
        if (!up && !bytes_start_with(*href, bytes_of("./"))) return path;
        *href = bytes_after(*href, up ? 3 : 2);
        if (up && path.size > 1) path = path_parent(path);
    }
}

static bool take_plain_relative(struct url_parser *parser, struct bytes href,
                                struct serialised *url) {
    if (!parser->base.path_start || bytes_start_with(href, bytes_of("//"))) return false;
    const char *colon = memchr(href.data, ':', href.size);
    if (colon && !memchr(href.data, '/', (size_t)(colon - href.data))) return false;
    size_t kept = parser->base.path_start + kept_path(parser, &href).size;
    if (bytes_start_with(href, bytes_of(".")) || !plain_path(href)) return false;
    *url = parser->base;
    url->text = join(&parser->joined, bytes_at(url->text.data, kept), href);
    return true;
}

static struct bytes without_fragment(struct bytes text) {
    return ascii_take_until(&text, '#');
}

static struct serialised parse(struct url_parser *parser, struct bytes text) {
    struct serialised url;
    if (take_plain_absolute(parser, without_fragment(text), &url)) return url;
    return take_parsed(parser, ada_parse(text.data, text.size));
}

static struct serialised resolve(struct url_parser *parser, struct bytes href) {
    if (http_scheme_size(href)) return parse(parser, href);
    struct serialised url;
    if (take_plain_relative(parser, without_fragment(href), &url)) return url;
    struct bytes base = buffer_bytes(&parser->base_text);
    return take_parsed(parser, ada_parse_with_base(href.data, href.size, base.data, base.size));
}

static enum url_outcome identify(struct url_parser *parser, const struct serialised *from,
                                 struct url *url) {
    if (!from->text.size) return URL_INVALID;
    if (!from->path_start) return URL_OTHER_SCHEME;
    const char *text = from->text.data;
    struct url_parts parts = {
        .name = bytes_at(text + from->name_start, from->name_end - from->name_start),
        .port = bytes_at(text + from->name_end, from->path_start - from->name_end),
        .path = bytes_after(from->text, from->path_start),
        .is_domain = from->is_domain};
    url->spelling = text[4] == 's' ? SPELLING_HTTPS : 0;
    url_rules_apply(&parser->rules, &parts, &parser->identity, url);
    if (url->host.size + url->path.size > URL_BYTES_MAX) return URL_TOO_LONG;
    if (url->path.size > DIRECTORY_DEPTH_MAX &&
        path_depth(path_directory(url->path, false)) > DIRECTORY_DEPTH_MAX)
        return URL_TOO_DEEP;
    return URL_OK;
}

enum url_outcome url_parse(struct url_parser *parser, struct bytes text, struct url *url) {
    struct serialised parsed = parse(parser, text);
    return identify(parser, &parsed, url);
}

enum url_outcome url_resolve(struct url_parser *parser, struct bytes href, struct url *url) {
    struct serialised resolved = resolve(parser, href);
    return identify(parser, &resolved, url);
}

static void take_as_base(struct url_parser *parser, struct serialised url) {
    if (!url.text.size) return;
    url.text = join(&parser->base_text, url.text, bytes_of(""));
    parser->base = url;
    if (url.path_start)
        parser->base_directory_size =
            path_directory(bytes_after(url.text, url.path_start), false).size;
}

enum url_outcome url_enter_page(struct url_parser *parser, struct bytes text, struct url *url) {
    struct serialised parsed = parse(parser, text);
    take_as_base(parser, parsed);
    return identify(parser, parsed.text.size ? &parser->base : &parsed, url);
}

enum url_outcome url_parse_typed(struct url_parser *parser, struct bytes text, struct url *url) {
    /* What follows the first colon tells a scheme from a host with a port. */
    size_t at = 0;
    while (at < text.size && !strchr(":/?#[", text.data[at])) at++;
    bool has_scheme =
        at + 1 < text.size && text.data[at] == ':' && !ascii_is_digit(text.data[at + 1]);
    struct buffer whole = {0};
    enum url_outcome outcome =
        url_enter_page(parser, join(&whole, bytes_of(has_scheme ? "" : "http://"), text), url);
    buffer_free(&whole);
    return outcome;
}

void url_rebase(struct url_parser *parser, struct bytes href) {
    take_as_base(parser, resolve(parser, href));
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
