/* Which folder of an archive is the site that --base-url serves. */
#pragma once

#include "formats/bundle.h"
#include "formats/reading.h"

/* Call it at the archive's first page. It may read the file once more, for the names in it.
 * Returns the folder, which the caller frees, or refuses the reading and returns NULL. */
char *site_root_find(struct reading *reading, const struct bundle *bundle, const char *page);

/* A member's path within the site. NULL if it lies outside, or in a hidden folder. */
const char *site_root_strip(const char *root, const char *name);
