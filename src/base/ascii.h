/* Scanning the ASCII syntax of formats, whatever the locale. */
#pragma once

#include "base/bytes.h"

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

static inline bool ascii_is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool ascii_is_alphanumeric(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static inline bool ascii_is_space(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
}

/* -1 if it is no hexadecimal digit. */
static inline int ascii_hex_value(char c) {
    if (ascii_is_digit(c)) return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static inline struct bytes ascii_trim_start(struct bytes text) {
    while (text.size && ascii_is_space(text.data[0])) text = bytes_after(text, 1);
    return text;
}

static inline struct bytes ascii_trim(struct bytes text) {
    while (text.size && ascii_is_space(text.data[text.size - 1])) text.size--;
    return ascii_trim_start(text);
}

/* These three ignore letter case. */
static inline bool ascii_starts_with(struct bytes text, const char *word) {
    for (size_t i = 0; word[i]; i++)
        if (i == text.size || ascii_lower(text.data[i]) != ascii_lower(word[i])) return false;
    return true;
}

static inline bool ascii_is(struct bytes text, const char *word) {
    return text.size == strlen(word) && ascii_starts_with(text, word);
}

static inline bool ascii_ends_with(struct bytes text, const char *word) {
    size_t size = strlen(word);
    return text.size >= size && ascii_starts_with(bytes_after(text, text.size - size), word);
}

/* Whether the text is one of the words in "a b c", in any letter case. */
static inline bool ascii_is_among(struct bytes text, const char *words) {
    for (size_t same = 0; *words; words += *words == ' ', same = 0) {
        while (same<text.size && * words> ' ' && ascii_lower(text.data[same]) == *words)
            same++, words++;
        if (same == text.size && *words <= ' ') return true;
        while (*words > ' ') words++;
    }
    return false;
}

/* Takes `c` off the front of the text, if it is there. */
static inline bool ascii_take(struct bytes *text, char c) {
    if (!text->size || text->data[0] != c) return false;
    *text = bytes_after(*text, 1);
    return true;
}

/* Takes up to `most` digits, and returns how many there were. */
static inline size_t ascii_take_digits(struct bytes *text, size_t most, int64_t *value) {
    size_t count = 0;
    for (*value = 0; count < most && count < text->size; count++) {
        if (!ascii_is_digit(text->data[count])) break;
        *value = *value * 10 + (text->data[count] - '0');
    }
    *text = bytes_after(*text, count);
    return count;
}

/* Takes off and returns what comes before the separator, or all. The separator is dropped. */
static inline struct bytes ascii_take_until(struct bytes *text, char separator) {
    if (!text->size) return *text;
    const char *found = memchr(text->data, separator, text->size);
    struct bytes taken = {text->data, found ? (size_t)(found - text->data) : text->size};
    *text = bytes_after(*text, taken.size + (found != NULL));
    return taken;
}

/* One less than a NUL has its top bit set, as has any byte beyond ASCII. */
static inline uint64_t ascii_strays_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return (word | (word - 0x0101010101010101U)) & 0x8080808080808080U;
}

/* Whether every byte is from 1 to 127. */
static inline bool ascii_only(struct bytes text) {
    uint64_t strays = 0;
    if (text.size < sizeof strays) {
        for (size_t i = 0; i < text.size; i++) strays |= (signed char)text.data[i] <= 0;
    } else {
        strays = ascii_strays_at(text.data + text.size - sizeof strays);
        for (size_t i = 0; i + sizeof strays < text.size; i += sizeof strays)
            strays |= ascii_strays_at(text.data + i);
    }
    return !strays;
}
