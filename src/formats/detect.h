/* Works out a table's layout from its first rows. */
#pragma once

#include "formats/survey.h"

/* `sample` holds whole lines. Unless the layout is found, `error` says why. */
enum layout_verdict detect_layout(struct reading *reading, struct bytes sample,
                                  struct layout *layout, struct error *error);
