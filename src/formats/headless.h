/* The layout of a table with no header that kith knows, from --columns or from its values. */
#pragma once

#include "formats/survey.h"

/* Unless the layout is found, `error` says why. */
enum layout_verdict headless_find(struct survey *survey, struct layout *layout,
                                  struct error *error);
bool headless_find_netflix(struct survey *survey, struct layout *layout);
