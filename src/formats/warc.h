/* WARC files, from version 0.17 to 1.1, and WAT. */
#pragma once

#include "formats/reading.h"

bool warc_detect(struct bytes start);
void warc_read(struct reading *reading, struct stream *stream);
