#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int written = vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        INVARIANT(written >= 0);
        if ((size_t)written < room) {
            buffer->size += (size_t)written;
            return;
        }
        room = (size_t)written + 1;
    }
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
