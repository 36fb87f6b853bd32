#include "url/path.h"

const char *const link_type_names[LINK_TYPES] = {"external", "self", "intra_directory",
                                                 "up",       "down", "across"};

static struct bytes up_to_last_slash(const char *text, size_t size) {
    return bytes_at(text, (size_t)((const char *)memrchr(text, '/', size) - text) + 1);
}

struct bytes path_directory(struct bytes path, bool slash_as_file) {
    const char *query = memchr(path.data, '?', path.size);
    size_t size = query ? (size_t)(query - path.data) : path.size;
    /* The top page of a subdomain stays in the directory that stands for the subdomain. */
    if (slash_as_file && size > 1 && path.data[size - 2] != '>') size--;
    return up_to_last_slash(path.data, size);
}

struct bytes path_parent(struct bytes directory) {
    return up_to_last_slash(directory.data, directory.size - 1);
}

static uint32_t slashes_in(struct bytes text) {
    uint32_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += text.data[i] == '/';
    return count;
}

uint32_t path_depth(struct bytes directory) {
    return slashes_in(directory) - 1;
}

struct tree_route path_route(struct bytes from, struct bytes to) {
    size_t shared = 0, most = from.size < to.size ? from.size : to.size;
    while (shared + 8 <= most && memcmp(from.data + shared, to.data + shared, 8) == 0) shared += 8;
    while (shared < most && from.data[shared] == to.data[shared]) shared++;
    return (struct tree_route){slashes_in(bytes_after(from, shared)),
                               slashes_in(bytes_after(to, shared))};
}
