#include "support/test.h"

#include <ftw.h>
#include <stdio.h>

const char *real_data_path(const char *name) {
    static char path[4096];
    const char *folder = getenv("KITH_DATA");
    if (!folder) {
        print_message("skipped: KITH_DATA does not name the folder with %s\n", name);
        skip();
        abort();
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

char *scratch_create(void) {
    char *folder = memory_text(bytes_of(P_tmpdir "/kith-test-XXXXXX"));
    INVARIANT(mkdtemp(folder));
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_remove(char *folder) {
    INVARIANT(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
    free(folder);
}
