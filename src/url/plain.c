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

static inline windows doubts_in(windows two) {
    chars c = (chars)two, next = (chars)(two >> 8), third = (chars)(two >> 16);
    /* Bytes above 127 are negative. */
    chars escaped = (c <= '#') | (c == '\'') | ((c | 2) == '>') | ((c | 2) == '^') | (c == '`') |
                    ((c > 'z') & (c != '~'));
    return (windows)(escaped | ((c == '/') & (next == '.')) |
                     ((c == '%') & (next == '2') & ((third | 0x20) == 'e')));
}

bool plain_path(struct bytes text) {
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

/* Two hyphens may mark Punycode, and a last label that starts with a digit may be a number. */
size_t plain_domain_size(struct bytes text) {
    size_t size = 0, last_label = 0;
    for (; size < text.size && text.data[size] != '/'; size++) {
        char c = text.data[size];
        bool lone_hyphen = c == '-' && size && text.data[size - 1] != '-';
        if (!((c >= 'a' && c <= 'z') || ascii_is_digit(c) || c == '.' || lone_hyphen)) return 0;
        if (c == '.') last_label = size + 1;
    }
    return last_label < size && ascii_is_letter(text.data[last_label]) ? size : 0;
}
