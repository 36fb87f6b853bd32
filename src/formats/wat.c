#include "formats/wat.h"

#include "base/ascii.h"
#include "events/values.h"
#include "html/references.h"

static const struct json *response_of(const struct json *record) {
    const struct json *payload = json_member(json_member(record, "Envelope"), "Payload-Metadata");
    return json_member(payload, "HTTP-Response-Metadata");
}

bool wat_fetch(const struct json *record, struct fetch *fetch, struct bytes *date) {
    const struct json *warc = json_member(json_member(record, "Envelope"), "WARC-Header-Metadata");
    const struct json *response = response_of(record), *headers = json_member(response, "Headers");
    struct bytes code = json_text(json_member(json_member(response, "Response-Message"), "Status"));
    double status;
    if (!number_parse(code, false, &status) || status < 0 || status > 999) return false;
    *date = json_text(json_member(warc, "WARC-Date"));
    *fetch = (struct fetch){
        .url = json_text(json_member(warc, "WARC-Target-URI")),
        .status = (int)status,
        .content_type = json_text(json_member(headers, "Content-Type")),
        .location = json_text(json_member(headers, "Location")),
    };
    return true;
}

/* Older writers left character references in the URLs. */
Kith__Outlinks *wat_outlinks(struct arena *arena, const struct json *record) {
    const struct json *html = json_member(response_of(record), "HTML-Metadata");
    if (!html) return NULL;
    const struct json *first = json_first(json_member(html, "Links"));
    size_t count = 0;
    for (const struct json *link = first; link; link = link->next) count++;
    char **links = ARENA_ARRAY(arena, char *, count);
    count = 0;
    for (const struct json *link = first; link; link = link->next) {
        const struct json *url = json_member(link, "url");
        if (!url) url = json_member(link, "href");
        if (url && ascii_is_among(json_text(json_member(link, "path")), "a@/href area@/href"))
            links[count++] = html_unescape(arena, url->text);
    }
    struct bytes base = json_text(json_member(json_member(html, "Head"), "Base"));
    return outlinks_of_list(arena, links, count, html_unescape(arena, base));
}
