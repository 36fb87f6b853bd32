#include "store/holding.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/vec.h"
#include "system/monitor.h"

/* The others are deleted the slow way, and leave descriptors for RocksDB. */
enum { FILES_MAX = 200 };

struct holding {
    VEC(int) files;
};

struct holding *holding_begin(int folder) {
    struct holding *holding = NEW(struct holding);
    struct dirent **entries = NULL;
    for (int count = scandirat(folder, ".", &entries, NULL, NULL); count-- > 0;) {
        const char *name = entries[count]->d_name;
        int file = holding->files.count < FILES_MAX && ascii_ends_with(bytes_of(name), ".sst")
                       ? openat(folder, name, O_PATH | O_CLOEXEC)
                       : -1;
        if (file >= 0) VEC_PUSH(&holding->files, file);
        free(entries[count]);
    }
    free(entries);
    return holding;
}

static void *close_all(void *argument) {
    struct holding *holding = argument;
    VEC_EACH (file, &holding->files) close(*file);
    VEC_FREE(&holding->files);
    free(holding);
    return NULL;
}

void holding_end(struct holding *holding) {
    bool any_deleted = false;
    struct stat status;
    VEC_EACH (file, &holding->files) any_deleted |= fstat(*file, &status) == 0 && !status.st_nlink;
    if (any_deleted)
        pthread_detach(thread_start(close_all, holding));
    else
        close_all(holding);
}
