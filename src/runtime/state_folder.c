#include "runtime/state_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "store/store.h"

static char *path_within(const char *folder, const char *name) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    return buffer_text(&path);
}

static bool make_folders(char *path, struct error *error) {
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char ending = *end;
        *end = '\0';
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *end = ending;
        if (!made) return FAIL(error, "%s", strerror(errno));
    }
    return true;
}

bool state_folder_open(struct state_folder *folder, const char *path, enum folder_use use,
                       struct error *error) {
    *folder = (struct state_folder){memory_text(bytes_of(path)), path_within(path, "rocksdb"),
                                    path_within(path, "rejected.jsonl"), .lock = -1};
    if (!*path) return FAIL(error, "the name is empty");
    if (use == FOLDER_CREATE && !make_folders(folder->store_path, error)) return false;
    if (access(folder->store_path, F_OK) != 0 && errno == ENOENT)
        return FAIL(error, "it holds no state; `kith run --state` creates one");
    folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0) return FAIL(error, "%s", strerror(errno));
    /* Where the file system has no such lock, RocksDB's own still guards the store. */
    if (use != FOLDER_READ && flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error,
                    "it is in use by another kith; stop that one, or name another directory");
    return true;
}

void state_folder_close(struct state_folder *folder) {
    if (folder->path && folder->lock >= 0) close(folder->lock);
    free(folder->path);
    free(folder->store_path);
    free(folder->rejected_path);
    *folder = (struct state_folder){0};
}

bool state_folder_remove(struct state_folder *folder, struct error *error) {
    if (!store_destroy(folder->store_path, error)) return false;
    if (unlink(folder->rejected_path) != 0 && errno != ENOENT)
        return FAIL(error, "%s: %s", folder->rejected_path, strerror(errno));
    rmdir(folder->path);
    return true;
}
