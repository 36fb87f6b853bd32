#include "events/crawler_record.h"

#include <openssl/evp.h>

#include "base/ascii.h"
#include "events/fetch.h"
#include "html/links.h"

struct body {
    struct bytes content, charset;
};

/* Markup is never valid base64, so trying tells which of the two a body is. */
static bool decode_base64(struct arena *arena, struct bytes text, struct bytes *decoded) {
    if (memchr(text.data, '<', text.size)) return false;
    uint8_t *out = arena_alloc(arena, text.size + 3);
    EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
    INVARIANT(context);
    EVP_DecodeInit(context);
    int size = 0, last = 0;
    bool valid =
        EVP_DecodeUpdate(context, out, &size, (const uint8_t *)text.data, (int)text.size) >= 0 &&
        EVP_DecodeFinal(context, out + size, &last) >= 0;
    EVP_ENCODE_CTX_free(context);
    if (valid) *decoded = bytes_at(out, (size_t)size + (size_t)last);
    return valid;
}

static struct body body_of(struct arena *arena, const struct fields *fields,
                           const struct fetch *fetch) {
    struct body body = {json_text(fields->of[FIELD_BODY]), bytes_of("utf-8")};
    if (body.content.size && decode_base64(arena, body.content, &body.content)) {
        body.charset = json_text(fields->of[FIELD_ENCODING]);
        if (!body.charset.size) body.charset = html_charset_of(fetch->content_type);
    }
    return body;
}

/* Many spiders keep no headers, and a page may begin with a server's stray warning. */
static bool has_markup(struct bytes body) {
    return html_is_likely(body) || memmem(body.data, body.size, "<html", 5) ||
           memmem(body.data, body.size, "<a ", 3);
}

static struct fetch fetch_of(const struct fields *fields, const char *url, bool *has_status) {
    const struct json *headers = fields->of[FIELD_HEADERS];
    struct fetch fetch = {
        .url = json_text(fields->of[FIELD_RESPONSE_URL]),
        .status = 200,
        .content_type = json_text(fields->of[FIELD_CONTENT_TYPE]),
        .location = json_text(json_member(headers, "location")),
    };
    if (!fetch.url.size) fetch.url = bytes_of(url);
    if (!fetch.content_type.size)
        fetch.content_type = json_text(json_member(headers, "content-type"));
    double status;
    *has_status = number_parse(json_text(fields->of[FIELD_STATUS]), false, &status);
    if (*has_status) fetch.status = status >= 0 && status < 1000 ? (int)status : 0;
    return fetch;
}

bool crawler_record_apply(struct composer *composer, const struct fields *fields,
                          struct error *error) {
    Kith__CrawlEvent plain = composer->events[0].crawl;
    bool has_status;
    struct fetch fetch = fetch_of(fields, plain.url, &has_status);
    if (!has_status && !fields->of[FIELD_RESPONSE_URL] && !fields->of[FIELD_BODY]) return true;
    if (ascii_is(json_text(fields->of[FIELD_BODY]), "\xff"))
        return FAIL(error, "the body has a broken escape");

    composer->count = 0;
    if (!bytes_equal(fetch.url, bytes_of(plain.url))) {
        struct fetch moved = {.url = bytes_of(plain.url), .location = fetch.url};
        composer->events[composer->count++].crawl =
            fetch_event(composer->arena, &moved, FETCH_REDIRECT);
    }
    enum fetch_kind kind = fetch_classify(&fetch, &composer->skipped);
    if (kind == FETCH_SKIPPED) return true;
    Kith__CrawlEvent event = fetch_event(composer->arena, &fetch, kind);
    if (kind == FETCH_PAGE) {
        /* A crawler lists only the links that it means to follow, and none at its depth limit. */
        bool listed = plain.outlinks && plain.outlinks->n_links;
        struct body body = body_of(composer->arena, fields, &fetch);
        if (body.content.size && (fetch.content_type.size || has_markup(body.content))) {
            event.outlinks = outlinks_of_html(composer->arena, body.content, body.charset);
        } else if (listed) {
            event.outlinks = plain.outlinks;
        } else if (body.content.size) {
            composer->skipped = FETCH_NOT_HTML;
            return true;
        }
    }
    composer->events[composer->count++].crawl = event;
    return true;
}
