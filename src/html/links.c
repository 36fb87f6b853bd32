#include "html/links.h"

#include <iconv.h>
#include <stdio.h>
#include <uniconv.h>

#include "base/ascii.h"
#include "base/check.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/vec.h"
#include "html/references.h"
#include "html/tags.h"

/* What a page holds, still in its own encoding. */
struct findings {
    VEC(struct bytes) links;
    struct bytes base, charset;
    bool beyond_ascii, beyond_utf8;
};

struct encoding {
    char name[40]; /* iconv's; empty if unknown */
};

struct bytes html_charset_of(struct bytes content_type) {
    struct bytes rest = content_type;
    while (rest.size && !ascii_starts_with(rest, "charset")) rest = bytes_after(rest, 1);
    ascii_take_until(&rest, '=');
    rest = ascii_trim(ascii_take_until(&rest, ';'));
    if (ascii_take(&rest, '"')) return ascii_take_until(&rest, '"');
    return ascii_take(&rest, '\'') ? ascii_take_until(&rest, '\'') : rest;
}

/* On the web, several labels stand for a wider encoding than the one that they name. */
static struct encoding encoding_of(struct bytes label) {
    static const char *const meanings[][2] = {
        {"UTF-8", "utf-8 utf8"},
        {"WINDOWS-1252", "iso-8859-1 iso8859-1 iso_8859-1 latin1 us-ascii ascii"},
        {"WINDOWS-1254", "iso-8859-9 latin5"},
        {"WINDOWS-874", "iso-8859-11 tis-620"},
        {"GB18030", "gb2312 gbk x-gbk"},
        {"CP932", "shift_jis shift-jis sjis x-sjis"},
        {"CP949", "euc-kr ks_c_5601-1987"},
        {"UTF-16LE", "utf-16 unicode"},
    };
    struct encoding encoding = {""};
    label = ascii_trim(label);
    if (!label.size) return encoding;
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (!ascii_is_among(label, meanings[i][1])) continue;
        snprintf(encoding.name, sizeof encoding.name, "%s", meanings[i][0]);
        return encoding;
    }
    snprintf(encoding.name, sizeof encoding.name, "%.*s", BYTES_ARG(label));
    iconv_t trial = iconv_open("UTF-8", encoding.name);
    if ((intptr_t)trial == -1) return (struct encoding){""};
    iconv_close(trial);
    return encoding;
}

static struct bytes marked_charset(struct bytes page, struct bytes otherwise) {
    if (ascii_starts_with(page, "\xef\xbb\xbf")) return bytes_of("utf-8");
    if (ascii_starts_with(page, "\xff\xfe")) return bytes_of("utf-16le");
    return ascii_starts_with(page, "\xfe\xff") ? bytes_of("utf-16be") : otherwise;
}

static struct bytes meta_charset(const struct html_tag *tag) {
    struct bytes value;
    if (html_attribute(tag, "charset", &value)) return value;
    bool typed = html_attribute(tag, "http-equiv", &value) && ascii_is(value, "content-type") &&
                 html_attribute(tag, "content", &value);
    return typed ? html_charset_of(value) : bytes_of("");
}

static void scan(struct bytes page, struct findings *found) {
    struct html_scanner scanner = {.rest = page};
    found->links.count = 0;
    found->base = found->charset = (struct bytes){0};
    for (struct html_tag tag;
         found->links.count <= PAGE_LINKS_MAX && html_next_tag(&scanner, &tag);) {
        if (!found->charset.size && ascii_is(tag.name, "meta")) found->charset = meta_charset(&tag);
        bool link = ascii_is(tag.name, "a") || ascii_is(tag.name, "area");
        bool base = !found->base.data && ascii_is(tag.name, "base");
        struct bytes href;
        if (!(link || base) || !html_attribute(&tag, "href", &href)) continue;
        if (link) VEC_PUSH(&found->links, href);
        if (base) found->base = href;
        if (ascii_only(href)) continue;
        found->beyond_ascii = true;
        found->beyond_utf8 |= !text_is_utf8(href);
    }
}

/* The encoding to convert from, or none where that would change no link, as on most pages. */
static struct encoding needed_conversion(const struct findings *found, struct bytes charset) {
    bool wide = ascii_starts_with(charset, "utf-16");
    if (!charset.size || (found->beyond_ascii && !*encoding_of(charset).name)) {
        /* A `meta` that could be read as ASCII is not in UTF-16, whatever it says. */
        charset = ascii_starts_with(found->charset, "utf-16") ? bytes_of("utf-8") : found->charset;
    }
    struct encoding none = {""};
    if (!found->beyond_ascii && !wide && !ascii_starts_with(charset, "iso-2022")) return none;
    struct encoding encoding = encoding_of(charset);
    if (!*encoding.name && found->beyond_utf8) return (struct encoding){"WINDOWS-1252"};
    return strcmp(encoding.name, "UTF-8") == 0 ? none : encoding;
}

struct html_links html_links(struct arena *arena, struct bytes page, struct bytes charset) {
    struct findings found = {0};
    scan(page, &found);
    struct encoding encoding = needed_conversion(&found, marked_charset(page, charset));
    size_t size = 0;
    uint8_t *converted = !*encoding.name
                             ? NULL
                             : u8_conv_from_encoding(encoding.name, iconveh_replacement_character,
                                                     page.data, page.size, NULL, NULL, &size);
    if (converted) scan(bytes_at(converted, size), &found);

    struct html_links result = {ARENA_ARRAY(arena, char *, found.links.count), 0, ""};
    VEC_EACH (link, &found.links) result.links[result.count++] = html_unescape(arena, *link);
    if (found.base.size) result.base = html_unescape(arena, found.base);
    VEC_FREE(&found.links);
    free(converted);
    return result;
}

bool html_is_likely(struct bytes body) {
    if (ascii_starts_with(body, "\xef\xbb\xbf")) body = bytes_after(body, 3);
    struct html_scanner scanner = {.rest = ascii_trim_start(body)};
    struct html_tag first;
    if (ascii_starts_with(scanner.rest, "<!doctype html")) return true;
    return ascii_starts_with(scanner.rest, "<") && html_next_tag(&scanner, &first) &&
           ascii_is_among(first.name, "html head body title meta base link script style iframe a b "
                                      "p br h1 h2 div span font table ul nav main center");
}
