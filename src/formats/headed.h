/* The layout of a table whose header names its columns. */
#pragma once

#include "formats/survey.h"

/* LAYOUT_UNKNOWN if there is no such header. `error` is set only for LAYOUT_AMBIGUOUS. */
enum layout_verdict headed_find(struct survey *survey, struct layout *layout, struct error *error);
