/* A table for people to read, printed once the widths of its columns are known. */
#pragma once

#include "base/buffer.h"

/* Set `alignment` to an 'l' or 'r' for each column, and zero the rest. */
struct columns {
    const char *alignment;
    struct buffer text;
};

/* Adds to the table as printf() would: a tab ends a cell, and a line end a row. Other control
 * characters are printed as \xNN. */
PRINTF_LIKE(2, 3) void columns_add(struct columns *columns, const char *format, ...);
/* To standard output. It leaves the table empty and freed. */
void columns_print(struct columns *columns);
