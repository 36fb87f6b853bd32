#include "cli/state_copy.h"

#include <dirent.h>

#include "system/log.h"

static bool is_empty(const char *folder) {
    DIR *listing = opendir(folder);
    size_t entries = 0;
    while (listing && readdir(listing)) entries++;
    if (listing) closedir(listing);
    return entries <= 2; /* . and .. */
}

enum exit_code state_copy(const struct invocation *call, const char *from, const char *to) {
    if (!from || !to) return command_misused(call, "--state is missing");
    struct error error;
    if (!is_empty(to)) {
        error_set(&error, "%s is not empty; name a new directory", to);
        return command_failed(&error);
    }
    struct snapshot *source = snapshot_open(call->topology, from, &error);
    struct tables *copy = source ? tables_open(to, STORE_DURABLE, &source->options, &error) : NULL;
    bool copied = copy && tables_copy(copy, source->tables, &error);
    tables_close(copy);
    snapshot_close(source);
    if (!copied) return command_failed(&error);
    log_info("copied %s to %s", from, to);
    return EXIT_OK;
}
