/* Where a run without a broker keeps its rejected records, as JSON lines. */
#pragma once

#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"

/* Zeroed but for `path`, it has none. The file is opened for the first. */
struct rejected_file {
    const char *path;
    FILE *file;
    uint64_t count;
};

/* Takes a record of the rejected topic, and logs the first few. */
void rejected_file_add(struct rejected_file *kept, struct bytes wire);
/* Fails if any record could not be written. */
MUST_USE bool rejected_file_flush(struct rejected_file *kept, struct error *error);
void rejected_file_close(struct rejected_file *kept);
