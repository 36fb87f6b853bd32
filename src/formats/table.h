/* Tables of ratings, links or titles. */
#pragma once

#include "formats/layout.h"

void table_read(struct reading *reading, struct stream *stream, const struct layout *layout);
