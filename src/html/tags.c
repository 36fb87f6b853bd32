#include "html/tags.h"

#include "base/ascii.h"

enum { SPACE = 1, SLASH = 2, CLOSE = 4, EQUALS = 8, ENDS_NAME = SPACE | SLASH | CLOSE };

static const uint8_t classes[256] = {
    [' '] = SPACE,  ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE,
    ['\f'] = SPACE, ['/'] = SLASH,  ['>'] = CLOSE,  ['='] = EQUALS,
};

static inline const char *skip_while(const char *at, const char *end, unsigned class) {
    while (at < end && classes[(uint8_t)*at] & class) at++;
    return at;
}

static inline const char *skip_until(const char *at, const char *end, unsigned class) {
    while (at < end && !(classes[(uint8_t)*at] & class)) at++;
    return at;
}

static inline const char *find(const char *at, const char *end, char c) {
    const char *found = at < end ? memchr(at, c, (size_t)(end - at)) : NULL;
    return found ? found : end;
}

static inline struct bytes span(const char *from, const char *to) {
    return bytes_at(from, (size_t)(to - from));
}

/* Moves past one attribute. If there is none, it stops at the tag's ">" or at `end`. */
static inline bool next_attribute(const char **cursor, const char *end, struct bytes *name,
                                  struct bytes *value) {
    const char *at = *cursor = skip_while(*cursor, end, SPACE | SLASH);
    if (at == end || *at == '>') return false;
    *name = span(at, skip_until(at + 1, end, ENDS_NAME | EQUALS));
    at = skip_while(at + name->size, end, SPACE);
    *value = span(at, at);
    if (at < end && *at == '=') {
        at = skip_while(at + 1, end, SPACE);
        bool quoted = at < end && (*at == '"' || *at == '\'');
        *value = quoted ? span(at + 1, find(at + 1, end, *at))
                        : span(at, skip_until(at, end, SPACE | CLOSE));
        at = value->data + value->size;
        if (quoted && at < end) at++;
    }
    *cursor = at;
    return true;
}

bool html_attribute(const struct html_tag *tag, const char *name, struct bytes *value) {
    const char *at = tag->attributes.data, *end = at + tag->attributes.size;
    for (struct bytes found; next_attribute(&at, end, &found, value);)
        if (ascii_is(found, name)) return true;
    return false;
}

/* From the start of a tag's name to its ">", or to `end` if it has none. */
static inline const char *read_tag(const char *at, const char *end, struct html_tag *tag) {
    tag->name = span(at, skip_until(at, end, ENDS_NAME));
    const char *attributes = at += tag->name.size;
    for (struct bytes name, value; next_attribute(&at, end, &name, &value);) {
    }
    tag->attributes = span(attributes, at);
    return at;
}

/* From just after "<!--" to the ">" that ends the comment. */
static const char *skip_comment(const char *start, const char *end) {
    const char *at = find(start, end, '>');
    for (; at < end; at = find(at + 1, end, '>'))
        if ((at[-1] == '-' && at[-2] == '-') || ascii_ends_with(span(start, at), "--!")) break;
    return at;
}

static bool begins_with_name(struct bytes text, const char *name) {
    size_t size = strlen(name);
    return text.size > size && classes[(uint8_t)text.data[size]] & ENDS_NAME &&
           ascii_starts_with(text, name);
}

static bool is_end_tag(const char *at, const char *end, const char *name) {
    return end - at > 2 && at[1] == '/' && begins_with_name(span(at + 2, end), name);
}

static const char *skip_raw_text(const char *at, const char *end, const char *name) {
    for (at = find(at, end, '<'); at < end && !is_end_tag(at, end, name);)
        at = find(at + 1, end, '<');
    return at;
}

/* Between "<!--" and "-->", a script may write a whole script element without ending itself. */
static const char *skip_script(const char *at, const char *end) {
    enum { PLAIN, IN_COMMENT, IN_INNER_SCRIPT } state = PLAIN;
    for (const char *tag; (tag = find(at, end, '<')) < end; at = tag + 1) {
        if (state != PLAIN && memmem(at, (size_t)(tag - at), "-->", 3)) state = PLAIN;
        if (is_end_tag(tag, end, "script")) {
            if (state != IN_INNER_SCRIPT) return tag;
            state = IN_COMMENT;
        } else if (state == PLAIN && ascii_starts_with(span(tag, end), "<!--")) {
            state = IN_COMMENT;
        } else if (state == IN_COMMENT && begins_with_name(span(tag + 1, end), "script")) {
            state = IN_INNER_SCRIPT;
        }
    }
    return end;
}

static inline bool is_foreign(struct bytes name) {
    return ascii_is(name, "svg") || ascii_is(name, "math");
}

/* Where markup goes on after a start tag, given that some elements hold only text. */
static inline const char *skip_contents(struct html_scanner *scanner, const struct html_tag *tag,
                                        const char *at, const char *end) {
    static const char *const raw[] = {"style",   "title",    "textarea", "iframe",
                                      "noembed", "noframes", "xmp"};
    if (tag->name.size < 3) return at;
    if (ascii_ends_with(tag->attributes, "/") && (scanner->foreign_depth || is_foreign(tag->name)))
        return at;
    scanner->foreign_depth += is_foreign(tag->name);
    if (ascii_is(tag->name, "script")) return skip_script(at, end);
    if (ascii_is(tag->name, "plaintext")) return end;
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof raw / sizeof *raw; i++)
        if (ascii_is(tag->name, raw[i])) return skip_raw_text(at, end, raw[i]);
    return at;
}

/* From just after a "<" that opens no start tag, to where the next "<" may be. */
static inline const char *skip_other_markup(struct html_scanner *scanner, const char *at,
                                            const char *end) {
    if (*at == '/' && end - at > 1 && ascii_is_letter(at[1])) {
        struct html_tag tag;
        at = read_tag(at + 1, end, &tag);
        if (scanner->foreign_depth && is_foreign(tag.name)) scanner->foreign_depth--;
        return at;
    }
    if (ascii_starts_with(span(at, end), "!--")) return skip_comment(at + 3, end);
    if (scanner->foreign_depth && bytes_start_with(span(at, end), bytes_of("![CDATA["))) {
        const char *close = memmem(at, (size_t)(end - at), "]]>", 3);
        return close ? close : end;
    }
    return *at == '/' || *at == '!' || *at == '?' ? find(at, end, '>') : at;
}

bool html_next_tag(struct html_scanner *scanner, struct html_tag *tag) {
    const char *at = scanner->rest.data, *end = at + scanner->rest.size;
    while (end - (at = find(at, end, '<')) > 1) {
        if (!ascii_is_letter(*++at)) {
            at = skip_other_markup(scanner, at, end);
        } else if ((at = read_tag(at, end, tag)) < end) {
            scanner->rest = span(skip_contents(scanner, tag, at + 1, end), end);
            return true;
        }
    }
    return false;
}
