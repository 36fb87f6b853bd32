/* Reads the files of a command line straight through, for commands that keep no state. */
#pragma once

#include "cli/command.h"
#include "cli/tally.h"

struct scan_handlers {
    void *argument;
    /* Both are optional. Events have their time set. A failure ends the command. */
    bool (*event)(void *argument, ProtobufCMessage *event, struct error *error);
    bool (*rejected)(void *argument, const struct record *record, const char *reason,
                     struct error *error);
    /* After each file that gave anything. */
    bool (*finished)(void *argument, const char *path, const struct tally *tally,
                     struct buffer *notes, struct error *error);
};

/* A file at fault is reported, and the next one is read. */
enum exit_code scan_files(const struct invocation *call, const struct scan_handlers *handlers);
