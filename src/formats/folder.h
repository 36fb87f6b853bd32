/* The files in a folder and below it. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct folder {
    VEC(char *) paths;   /* in order of name */
    size_t prefix_bytes; /* of each path, before its name within the folder */
    uint64_t total_bytes;
    int64_t newest_ms;
};

/* Follows symbolic links, but never in a circle. Names that begin with a dot are left out. Free
 * the folder even if this fails. */
MUST_USE bool folder_list(const char *path, struct folder *folder, struct error *error);
void folder_free(struct folder *folder);
