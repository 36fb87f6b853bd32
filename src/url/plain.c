#include "url/plain.h"

#include "base/ascii.h"

/* The text is read in windows that overlap by two bytes, so that any three in a row share one. */
enum { WINDOW = sizeof(uint64_t), STRIDE = WINDOW - 2 };

typedef signed char chars __attribute__((vector_size(2 * WINDOW)));
typedef uint64_t windows __attribute__((vector_size(2 * WINDOW)));

static inline uint64_t window_at(struct bytes text, size_t at) {
    uint64_t window;
    memcpy(&window, text.data + (at < text.size - WINDOW ? at : text.size - WINDOW), WINDOW);
    return le64toh(window);
}

static inline windows path_doubts_in(windows two) {
    chars c = (chars)two, next = (chars)(two >> 8), third = (chars)(two >> 16);
    /* Bytes above 127 are negative. */
    chars escaped = (c <= '#') | (c == '\'') | ((c | 2) == '>') | ((c | 2) == '^') | (c == '`') |
                    ((c > 'z') & (c != '~'));
    return (windows)(escaped | ((c == '/') & (next == '.')) |
                     ((c == '%') & (next == '2') & ((third | 0x20) == 'e')));
}

__attribute__((always_inline)) static inline bool is_free_of(windows (*doubts_in)(windows two),
                                                             struct bytes text) {
    char padded[WINDOW + 1] = "aaaaaaaa";
    if (text.size < WINDOW) {
        for (size_t i = 0; i < text.size; i++) padded[i] = text.data[i];
        text = bytes_at(padded, WINDOW);
    }
    windows doubts = {0};
    for (size_t at = 0; at + 2 < text.size; at += 2 * (size_t)STRIDE)
        doubts |= doubts_in((windows){window_at(text, at), window_at(text, at + STRIDE)});
    return !(doubts[0] | doubts[1]);
}

bool plain_path(struct bytes text) {
    return is_free_of(path_doubts_in, text);
}

static inline windows domain_doubts_in(windows two) {
    chars c = (chars)two, next = (chars)(two >> 8);
    chars allowed = ((c >= 'a') & (c <= 'z')) | ((c >= '-') & (c <= '9'));
    return (windows)(~allowed | ((c == '-') & (next == '-')));
}

/* Two hyphens may mark Punycode, and a last label that starts with a digit may be a number. */
size_t plain_domain_size(struct bytes text) {
    struct bytes name = ascii_take_until(&text, '/');
    if (name.size == 0 || name.data[0] == '-' || !is_free_of(domain_doubts_in, name)) return 0;
    const char *dot = memrchr(name.data, '.', name.size), *last_label = dot ? dot + 1 : name.data;
    return last_label < name.data + name.size && ascii_is_letter(*last_label) ? name.size : 0;
}
