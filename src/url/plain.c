#include "url/plain.h"

#include "base/ascii.h"

enum { STEP = 16, WINDOW = STEP + 2 };

typedef signed char chars __attribute__((vector_size(STEP), aligned(1), may_alias));
typedef uint64_t words __attribute__((vector_size(STEP)));

/* Marks what is in doubt among STEP bytes, and reads two beyond them. */
static inline chars doubts_at(const char *text) {
    chars c = *(const chars *)text, next = *(const chars *)(text + 1);
    chars third = *(const chars *)(text + 2);
    /* Bytes above 127 are negative. */
    chars escaped = (c <= '#') | (c == '\'') | ((c | 2) == '>') | ((c | 2) == '^') | (c == '`') |
                    ((c > 'z') & (c != '~'));
    return escaped | ((c == '/') & (next == '.')) |
           ((c == '%') & (next == '2') & ((third | 0x20) == 'e'));
}

bool plain_path(struct bytes text) {
    chars doubts = {0};
    for (; text.size >= WINDOW; text = bytes_after(text, STEP)) doubts |= doubts_at(text.data);
    char rest[STEP + WINDOW];
    memset(rest, 'a', sizeof rest);
    memcpy(rest, text.data, text.size);
    doubts |= doubts_at(rest);
    if (text.size > STEP) doubts |= doubts_at(rest + STEP);
    return !(((words)doubts)[0] | ((words)doubts)[1]);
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
