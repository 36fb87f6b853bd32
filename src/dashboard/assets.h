/* The files in page/, which the build turns into arrays. */
#pragma once

#include "base/bytes.h"

struct asset {
    const char *path, *content_type;
    struct bytes body;
};

/* Ends with {0}. */
extern const struct asset page_assets[];
