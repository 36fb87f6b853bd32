/* Files of JSON objects: one a line, in an array, or indented one after another. */
#pragma once

#include "formats/reading.h"

enum json_layout { JSON_ABSENT, JSON_UNDECIDED, JSON_LINES, JSON_DOCUMENT };

/* Judges the start of a file. JSON_UNDECIDED asks for more of it. */
enum json_layout json_file_detect(struct bytes sample);
void json_file_read(struct reading *reading, struct stream *stream, enum json_layout layout);
