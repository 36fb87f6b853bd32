/* Tables of ratings, links or titles. */
#pragma once

#include "formats/layout.h"
#include "formats/reading.h"

void table_read(struct reading *reading, struct stream *stream, const struct layout *layout);
