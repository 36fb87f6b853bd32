/* A file or a pipe as lines of text: decompressed, decoded, and without a byte-order mark. A zip
 * or tar archive must hold one file.
 *
 *     struct source *source = source_open(path, options);
 *     for (struct bytes line; source_line(source, &line);) ...
 *     if (!source_close(source, error)) ...
 */
#pragma once

#include "base/options.h"

/* --encoding and --max-expansion. reader_options has them too: a command lists one of the two. */
extern const struct option_spec source_options[];

/* "-" is standard input. A file that cannot be opened has no lines, and source_close() says
 * why. */
struct source *source_open(const char *path, const struct options *options);
/* Has `waiting` called before each read that would block, so that answers can be flushed. */
void source_on_waiting(struct source *source, void (*waiting)(void *argument), void *argument);

/* The next line as soon as it is whole, without its LF, CRLF or CR. It lasts until the next call.
 * It is not checked to be UTF-8. A line over RECORD_BYTES_MAX ends the source as a failure. */
bool source_line(struct source *source, struct bytes *line);
/* Of the last line, from 1. */
uint64_t source_line_number(const struct source *source);

/* False if the lines ended early. The error does not name the file. */
MUST_USE bool source_close(struct source *source, struct error *error);
