/* Where a path lies in its host's tree. Paths are those of struct url: they start with '/', and may
 * have a query. Directories also end with '/'. */
#pragma once

#include "base/bytes.h"

/* Stored, so the order is fixed. */
enum link_type {
    LINK_EXTERNAL,
    LINK_SELF,
    LINK_INTRA_DIRECTORY,
    LINK_UP,
    LINK_DOWN,
    LINK_ACROSS,
    LINK_TYPES
};

extern const char *const link_type_names[LINK_TYPES];

static inline bool path_has_query(struct bytes path) {
    return memchr(path.data, '?', path.size) != NULL;
}

/* A prefix of the path. With `slash_as_file`, /a/b/ lies in /a/. */
struct bytes path_directory(struct bytes path, bool slash_as_file);
/* Of any directory but the root. */
struct bytes path_parent(struct bytes directory);
/* The root's is 0. */
uint32_t path_depth(struct bytes directory);

/* The way from one directory to another. */
struct tree_route {
    uint32_t removed, appended;
};

struct tree_route path_route(struct bytes from, struct bytes to);

/* The type of a link between two different URLs of one host. */
static inline enum link_type route_type(struct tree_route route) {
    if (route.removed) return route.appended ? LINK_ACROSS : LINK_UP;
    return route.appended ? LINK_DOWN : LINK_INTRA_DIRECTORY;
}
