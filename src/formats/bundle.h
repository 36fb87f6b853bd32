/* The files in a zip or tar archive, in the order stored. */
#pragma once

#include "formats/stream.h"

/* NULL if the stream is no such archive. The stream outlives the bundle. */
struct bundle *bundle_open(struct stream *stream);
/* Opens the next file as `member`, which the caller closes, and returns its name. NULL at the end.
 * Folders, links and the hidden files that macOS adds are passed over. */
const char *bundle_next(struct bundle *bundle, struct stream *member);
/* The folder that is the archive's first entry, or NULL. Known after bundle_next(). */
const char *bundle_first_folder(const struct bundle *bundle);
void bundle_close(struct bundle *bundle);
