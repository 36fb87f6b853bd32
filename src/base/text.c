#include "base/text.h"

#include <unistr.h>

bool text_is_utf8(struct bytes text) {
    return u8_check((const uint8_t *)text.data, text.size) == NULL;
}

void text_add_printable(struct buffer *out, struct bytes text) {
    while (text.size) {
        ucs4_t point;
        int length = u8_mbtoucr(&point, (const uint8_t *)text.data, text.size);
        bool printable = length > 0 && point >= 0x20 && (point < 0x7f || point > 0x9f);
        if (printable)
            buffer_add(out, bytes_at(text.data, (size_t)length));
        else
            buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
        text = bytes_after(text, printable ? (size_t)length : 1);
    }
}
