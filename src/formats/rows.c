#include "formats/rows.h"

#include "base/ascii.h"

const char delimiters[DELIMITERS] = {'\t', DELIMITER_COLONS, ';', ',', '|', DELIMITER_SPACES};

struct bytes delimiter_name(char delimiter) {
    struct bytes names = bytes_of(DELIMITER_NAMES), name = names;
    for (size_t i = 0; i < DELIMITERS && (!i || delimiters[i - 1] != delimiter); i++)
        name = ascii_take_until(&names, '|');
    return name;
}

/* Takes the cell at the front of `rest` as it stands, and the delimiter after it. */
static inline struct bytes take_plain(struct bytes *rest, char delimiter) {
    const char *start = rest->data, *at = start, *end = start + rest->size;
    if (delimiter == DELIMITER_SPACES)
        while (at < end && *at != ' ' && *at != '\t') at++;
    else if (delimiter == DELIMITER_COLONS)
        while (at < end && !(*at == ':' && at + 1 < end && at[1] == ':')) at++;
    else
        while (at < end && *at != delimiter) at++;
    size_t size = (size_t)(at - start);
    *rest = bytes_after(*rest, size + (at == end ? 0 : delimiter == DELIMITER_COLONS ? 2 : 1));
    while (size && (start[size - 1] == ' ' || start[size - 1] == '\t')) size--;
    return bytes_at(start, size);
}

enum quoting { QUOTES_CLOSED, QUOTES_OPEN, QUOTES_ARE_TEXT };

static enum quoting take_quoted(struct bytes *rest, char delimiter, struct arena *arena,
                                struct bytes *cell) {
    struct bytes after = bytes_after(*rest, 1);
    const char *start = after.data;
    size_t doubled = 0;
    for (;; doubled++) {
        if (!memchr(after.data, '"', after.size)) return QUOTES_OPEN;
        ascii_take_until(&after, '"');
        if (!ascii_take(&after, '"')) break;
    }
    *cell = bytes_at(start, (size_t)(after.data - 1 - start));
    if (take_plain(&after, delimiter).size) return QUOTES_ARE_TEXT;
    *rest = after;
    if (!doubled) return QUOTES_CLOSED;
    char *copy = arena_alloc(arena, cell->size -= doubled);
    for (size_t i = 0; i < cell->size; i++, start++) start += (copy[i] = *start) == '"';
    cell->data = copy;
    return QUOTES_CLOSED;
}

/* False if a quote is left open. Then `*open` is the text from there on. */
static inline bool split(struct row *row, char delimiter, struct arena *arena, struct bytes *open) {
    struct bytes rest = row->raw;
    size_t count = row->count = 0;
    while (rest.size) {
        char first = *rest.data;
        if (first == ' ' || (first == '\t' && delimiter != '\t')) {
            rest = bytes_after(rest, 1);
            continue;
        }
        struct bytes cell;
        enum quoting quoting =
            first == '"' ? take_quoted(&rest, delimiter, arena, &cell) : QUOTES_ARE_TEXT;
        if (quoting == QUOTES_ARE_TEXT) {
            if (first == '"' &&
                (memchr(cell.data, '\n', cell.size) || memchr(cell.data, '\r', cell.size)))
                quoting = QUOTES_OPEN;
            else
                cell = take_plain(&rest, delimiter);
        }
        if (quoting == QUOTES_OPEN) {
            *open = rest;
            return false;
        }
        if (count < ROW_CELLS_MAX) row->cells[count] = cell;
        count++;
        if (cell.size) row->count = count;
    }
    return true;
}

static size_t count_quotes(struct bytes text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += text.data[i] == '"';
    return count;
}

/* Takes in lines until the quotes pair up, and gives them back if that makes no row. */
static bool split_lines(struct stream *stream, char delimiter, struct arena *arena, struct row *row,
                        struct bytes open) {
    if (row->line < row->searched_line) return false; /* or lines would be searched over and over */
    struct line_mark first_line = stream->line;
    size_t first_size = row->raw.size, quotes = count_quotes(open);
    for (int lines = 1; quotes % 2 && lines < QUOTED_LINES_MAX; lines++) {
        size_t seen = row->raw.size;
        if (!stream_line_extend(stream, &row->raw)) break;
        quotes += count_quotes(bytes_after(row->raw, seen));
    }
    if (quotes % 2 == 0 && row->raw.size <= RECORD_BYTES_MAX && split(row, delimiter, arena, &open))
        return true;
    row->searched_line = stream->line.number;
    stream->line = first_line;
    row->raw.size = first_size;
    return false;
}

_Static_assert(RECORD_BYTES_MAX == 16 << 20 && ROW_CELLS_MAX == 1000, "the faults state these");

bool row_read(struct stream *stream, char delimiter, struct arena *arena, struct row *row) {
    if (!stream_line(stream, &row->raw)) return false;
    row->line = stream->line.number;
    row->fault = NULL;
    struct bytes open;
    if (row->raw.size > RECORD_BYTES_MAX)
        row->fault = "the line is longer than the limit of 16 MiB";
    else if (!split(row, delimiter, arena, &open) &&
             !split_lines(stream, delimiter, arena, row, open))
        row->fault = "a quote is not closed";
    else if (row->count > ROW_CELLS_MAX)
        row->fault = "the row has more than the limit of 1000 columns";
    if (row->fault) row->count = 0;
    return true;
}
