/* A command is a file commands/NAME.c that ends in NAME_command. Results go to standard output;
 * progress, notes and errors go to standard error through system/log.h. */
#pragma once

#include "base/error.h"
#include "runtime/snapshot.h"

enum exit_code { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

struct invocation {
    const struct command *command;
    struct options *options;
    const struct topology *topology;
    char **arguments; /* those that are not options */
    size_t count;
};

struct command {
    const char *name;
    const char *usage;   /* what follows the name; one form a line */
    const char *summary; /* one line */
    const char *details; /* optional paragraphs for --help */
    const struct option_spec *const *options;
    bool runs_operators; /* and so takes their options too */
    size_t arguments_min, arguments_max;
    enum exit_code (*run)(const struct invocation *call);
};

extern const struct option_spec state_options[]; /* --state */
extern const struct option_spec json_options[];  /* --json */

/* Both print the message, and return the exit code that goes with it. */
enum exit_code command_failed(const struct error *error);
PRINTF_LIKE(2, 3)
enum exit_code command_misused(const struct invocation *call, const char *format, ...);

/* Opens --state, runs the query and closes it again. A query that fails says why in `error`. */
enum exit_code command_query(const struct invocation *call,
                             bool (*query)(const struct invocation *call, struct snapshot *snapshot,
                                           struct error *error));

/* Fails if an argument names no readable file, so that a typing mistake changes nothing. */
MUST_USE bool command_files_exist(const struct invocation *call, struct error *error);

/* Prints lines that may hold outside text, each after "heading: " if there is one. */
void command_print_lines(const char *heading, struct buffer *lines);

/* One line of JSON on standard output. */
void command_print_json(const ProtobufCMessage *message);
