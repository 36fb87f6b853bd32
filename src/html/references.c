#include "html/references.h"

#include <libxml/HTMLparser.h>
#include <unistr.h>

#include "base/ascii.h"
#include "base/check.h"

enum { REPLACEMENT = 0xfffd, UNICODE_END = 0x110000, NAME_BYTES_MAX = 16 };

/* libxml2 knows HTML 4's names. These are the later ones for ASCII, which a URL's syntax is in. */
static const struct {
    const char *name;
    char character;
} later_names[] = {
    {"Tab", '\t'},   {"NewLine", '\n'}, {"excl", '!'},   {"QUOT", '"'},         {"num", '#'},
    {"dollar", '$'}, {"percnt", '%'},   {"AMP", '&'},    {"lpar", '('},         {"rpar", ')'},
    {"ast", '*'},    {"plus", '+'},     {"comma", ','},  {"period", '.'},       {"sol", '/'},
    {"colon", ':'},  {"semi", ';'},     {"LT", '<'},     {"equals", '='},       {"GT", '>'},
    {"quest", '?'},  {"commat", '@'},   {"lsqb", '['},   {"lbrack", '['},       {"bsol", '\\'},
    {"rsqb", ']'},   {"rbrack", ']'},   {"Hat", '^'},    {"lowbar", '_'},       {"UnderBar", '_'},
    {"grave", '`'},  {"lcub", '{'},     {"lbrace", '{'}, {"verbar", '|'},       {"vert", '|'},
    {"rcub", '}'},   {"rbrace", '}'},   {"midast", '*'}, {"VerticalLine", '|'},
};

/* The standard reads the numbers 128 to 159 as Windows-1252. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
    0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
};

/* Both take what follows the "&" off `text` and return its character, or else return 0. */
static ucs4_t take_number(struct bytes *text) {
    struct bytes rest = bytes_after(*text, 1);
    int base = ascii_take(&rest, 'x') || ascii_take(&rest, 'X') ? 16 : 10, point = 0;
    const char *digits = rest.data;
    for (int digit; rest.size && (digit = ascii_hex_value(*rest.data)) >= 0 && digit < base;) {
        if (point < UNICODE_END) point = point * base + digit;
        rest = bytes_after(rest, 1);
    }
    if (rest.data == digits) return 0;
    ascii_take(&rest, ';');
    *text = rest;
    if (point >= 0x80 && point <= 0x9f) return windows_1252[point - 0x80];
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point == 0 || point >= UNICODE_END || surrogate ? REPLACEMENT : (ucs4_t)point;
}

static ucs4_t take_name(struct bytes *text) {
    char name[NAME_BYTES_MAX + 1] = {0};
    size_t size = 0;
    for (; size < text->size && size < NAME_BYTES_MAX; size++) {
        if (!ascii_is_alphanumeric(text->data[size])) break;
        name[size] = text->data[size];
    }
    struct bytes rest = bytes_after(*text, size);
    if (size < 2 || ascii_take(&rest, '=')) return 0; /* ?a=1&copy=2 is a query */
    bool closed = ascii_take(&rest, ';');
    const htmlEntityDesc *known = htmlEntityLookup((const xmlChar *)name);
    ucs4_t point = known ? known->value : 0;
    for (size_t i = 0; !point && i < COUNT_OF(later_names); i++)
        if (strcmp(later_names[i].name, name) == 0) point = (ucs4_t)later_names[i].character;
    /* Only the oldest names may go without their semicolon. */
    bool old = (point >= 0xa0 && point <= 0xff) || ascii_is_among(bytes_of(name), "amp lt gt quot");
    if (!point || !(closed || old)) return 0;
    *text = rest;
    return point;
}

char *html_unescape(struct arena *arena, struct bytes value) {
    if (!memchr(value.data, '&', value.size) && !memchr(value.data, '\0', value.size))
        return arena_text(arena, value);
    /* Nothing grows more than a NUL does. */
    char *text = arena_alloc(arena, 3 * value.size + 1), *out = text;
    while (value.size) {
        char c = *value.data;
        value = bytes_after(value, 1);
        ucs4_t point = c ? 0 : REPLACEMENT;
        if (c == '&' && value.size)
            point = *value.data == '#' ? take_number(&value) : take_name(&value);
        if (point)
            out += u8_uctomb((uint8_t *)out, point, 4);
        else
            *out++ = c;
    }
    *out = '\0';
    return text;
}
