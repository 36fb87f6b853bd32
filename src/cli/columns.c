#include "cli/columns.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* One very long cell does not push the whole column out. */
enum { COLUMNS_MAX = 32, PADDED_WIDTH_MAX = 80 };

void columns_add(struct columns *columns, const char *format, ...) {
    char *added;
    va_list arguments;
    va_start(arguments, format);
    INVARIANT(vasprintf(&added, format, arguments) >= 0);
    va_end(arguments);
    for (const char *at = added; *at;) {
        size_t size = strcspn(at, "\t\n");
        text_add_printable(&columns->text, bytes_at(at, size));
        at += size;
        if (*at) buffer_add_char(&columns->text, *at++);
    }
    free(added);
}

void columns_print(struct columns *columns) {
    size_t widths[COLUMNS_MAX] = {0}, count = strlen(columns->alignment), column = 0;
    INVARIANT(count <= COLUMNS_MAX);
    const char *text = buffer_text(&columns->text);
    for (const char *at = text; *at;) {
        size_t size = strcspn(at, "\t\n");
        INVARIANT(column < count && at[size]);
        if (size > widths[column] && size <= PADDED_WIDTH_MAX) widths[column] = size;
        column = at[size] == '\t' ? column + 1 : 0;
        at += size + 1;
    }
    for (const char *at = text; *at;) {
        size_t size = strcspn(at, "\t\n");
        bool last = at[size] == '\n';
        int width = (int)widths[column];
        if (columns->alignment[column] == 'l') width = last ? 0 : -width;
        printf("%*.*s%s", width, (int)size, at, last ? "\n" : "  ");
        column = last ? 0 : column + 1;
        at += size + 1;
    }
    buffer_free(&columns->text);
}
