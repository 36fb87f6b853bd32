#include "formats/site.h"

#include "base/ascii.h"
#include "base/text.h"
#include "events/fetch.h"

#define INDEX_PAGE "index.html"

bool site_check_url(const char *url, struct error *error) {
    const char *host = strstr(url, "://");
    return (fetch_url_is_http(bytes_of(url)) && host[3] && !strpbrk(url, "?#")) ||
           FAIL(error, "'%s' is not the URL of a folder, such as https://example.org/docs/", url);
}

bool site_has_page_named(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && ascii_is_among(bytes_of(dot), ".html .htm .xhtml");
}

/* A server gives index.html as its folder, and sites link to it under both names. Writing every
 * one as the folder's makes the links meet the page. The URL only gets shorter. */
static void fold_index_page(char *url) {
    char *end = url + strcspn(url, "?#");
    size_t size = strlen(INDEX_PAGE);
    if ((size_t)(end - url) < size || memcmp(end - size, INDEX_PAGE, size) != 0) return;
    char *name = end - size;
    if (name > url && name[-1] != '/') return;
    if (name == url) name = mempcpy(name, "./", 2);
    memmove(name, end, strlen(end) + 1);
}

static struct bytes without_scheme(struct bytes url) {
    ascii_take_until(&url, '/');
    return ascii_starts_with(url, "/www.") ? bytes_after(url, 5) : bytes_after(url, url.size > 0);
}

static bool stays_on_site(const char *link, const char *base_url) {
    bool absolute = link[strcspn(link, ":/?#")] == ':' || ascii_starts_with(bytes_of(link), "//");
    struct bytes theirs = without_scheme(bytes_of(link)), ours = without_scheme(bytes_of(base_url));
    return !absolute || bytes_equal(ascii_take_until(&theirs, '/'), ascii_take_until(&ours, '/'));
}

static char *page_url(struct arena *arena, const char *base_url, const char *name) {
    struct buffer url = {0};
    buffer_printf(&url, "%s%s", base_url, ascii_ends_with(bytes_of(base_url), "/") ? "" : "/");
    bool utf8 = text_is_utf8(bytes_of(name));
    for (const char *c = name; *c; c++) {
        bool plain = (uint8_t)*c > 127 ? utf8 : *c > ' ' && !strchr("%?#\\", *c);
        buffer_printf(&url, plain ? "%c" : "%%%02X", (uint8_t)*c);
    }
    char *text = arena_text(arena, buffer_bytes(&url));
    buffer_free(&url);
    fold_index_page(text);
    return text;
}

void site_read_page(struct reading *reading, struct stream *stream, const char *name,
                    uint64_t number) {
    struct bytes page = stream_peek(stream, RECORD_BYTES_MAX + 1);
    if (reading->origin.failed) return;
    if (page.size > RECORD_BYTES_MAX) {
        reading_reject(reading, page, number, "the page is larger than the limit of %d bytes",
                       RECORD_BYTES_MAX);
        return;
    }
    const char *base_url = options_text(reading->options, "base-url");
    const char *encoding = options_text(reading->options, "encoding");
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = page_url(&reading->arena, base_url, name);
    event.outlinks = outlinks_of_html(&reading->arena, page, bytes_of(encoding ? encoding : ""));
    for (size_t i = 0; i < event.outlinks->n_links; i++)
        if (stays_on_site(event.outlinks->links[i], base_url))
            fold_index_page(event.outlinks->links[i]);
    reading_event(reading, &event.base, page, number);
}
