/* The rows of a delimited table. Quoting follows RFC 4180, and space around a cell is dropped. */
#pragma once

#include "base/arena.h"
#include "formats/stream.h"

enum { ROW_CELLS_MAX = 1000, QUOTED_LINES_MAX = 1000 };

/* A character, or one of these. */
enum { DELIMITER_COLONS = ':', DELIMITER_SPACES = ' ' };

/* Where two fit equally well, the earlier wins: a comma may be a decimal one. */
enum { DELIMITERS = 6 };
extern const char delimiters[DELIMITERS];

/* In that order, as --delimiter names them. */
#define DELIMITER_NAMES "tab|colons|semicolon|comma|bar|spaces"
struct bytes delimiter_name(char delimiter);

struct row {
    struct bytes raw;
    uint64_t line;
    const char *fault; /* why it has no cells, or NULL */
    size_t count;      /* without the empty cells at its end */
    /* The last line searched in vain for a closing quote. Zero it for a new stream. */
    uint64_t searched_line;
    struct bytes cells[ROW_CELLS_MAX];
};

/* The row lasts until the stream is next read, or the arena is reset. A quote that is never closed
 * spoils only the line that opens it. */
bool row_read(struct stream *stream, char delimiter, struct arena *arena, struct row *row);
