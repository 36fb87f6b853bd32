#include "cli/rejected_file.h"

#include <errno.h>

#include "cli/tally.h"
#include "proto/runtime.pb-c.h"
#include "json/writer.h"

void rejected_file_add(struct rejected_file *kept, struct bytes wire) {
    struct arena arena = {0};
    struct buffer line = {0};
    const Kith__Rejected *rejected = message_unpack(&arena, &kith__rejected__descriptor, wire);
    tally_log_rejection(kept->count++, rejected->source, rejected->line, rejected->reason);
    json_add_message(&line, &rejected->base);
    if (!kept->file) kept->file = fopen(kept->path, "ae");
    if (kept->file) fprintf(kept->file, "%s\n", buffer_text(&line));
    buffer_free(&line);
    arena_free(&arena);
}

bool rejected_file_flush(struct rejected_file *kept, struct error *error) {
    return !kept->count || (kept->file && fflush(kept->file) == 0 && !ferror(kept->file)) ||
           FAIL(error, "cannot write %s: %s", kept->path, strerror(errno));
}

void rejected_file_close(struct rejected_file *kept) {
    if (kept->file) fclose(kept->file);
}
