/* A state directory's files:
 *
 *     rocksdb/          the tables
 *     rejected.jsonl    what runs without a broker have rejected
 */
#pragma once

#include "base/error.h"

enum folder_use {
    FOLDER_READ,
    FOLDER_CHANGE, /* by this process alone */
    FOLDER_CREATE, /* the same, and it need not exist yet */
};

/* Zeroed, it is closed. */
struct state_folder {
    char *path, *store_path, *rejected_path;
    int lock;
};

/* Close it whether or not it opens. */
MUST_USE bool state_folder_open(struct state_folder *folder, const char *path, enum folder_use use,
                                struct error *error);
void state_folder_close(struct state_folder *folder);
/* Deletes kith's files, and then the directory if that leaves it empty. */
MUST_USE bool state_folder_remove(struct state_folder *folder, struct error *error);
