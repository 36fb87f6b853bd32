#include "formats/folder.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_file(struct folder *folder, const FTSENT *entry) {
    VEC_PUSH(&folder->paths, memory_text(bytes_of(entry->fts_path)));
    folder->total_bytes += (uint64_t)entry->fts_statp->st_size;
    struct timespec changed = entry->fts_statp->st_mtim;
    int64_t changed_ms = changed.tv_sec * 1000 + changed.tv_nsec / 1000000;
    if (changed_ms > folder->newest_ms) folder->newest_ms = changed_ms;
}

bool folder_list(const char *path, struct folder *folder, struct error *error) {
    size_t size = strlen(path);
    *folder = (struct folder){.prefix_bytes = size + (size && path[size - 1] != '/')};
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    if (!walk) return FAIL(error, "%s", strerror(errno));
    bool listed = true;
    for (FTSENT *entry; listed && (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            add_file(folder, entry);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            listed = FAIL(error, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(walk);
    return listed;
}

void folder_free(struct folder *folder) {
    VEC_EACH (path, &folder->paths) free(*path);
    VEC_FREE(&folder->paths);
}
