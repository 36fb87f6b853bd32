#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "system/log.h"
#include "json/writer.h"

const struct option_spec state_options[] = {
    {"state", OPTION_TEXT, "DIR", .help = "The state directory"},
    {0},
};

const struct option_spec json_options[] = {
    {"json", OPTION_FLAG, .help = "Print JSON, not a table"},
    {0},
};

enum exit_code command_failed(const struct error *error) {
    log_error("%s", error->text);
    return EXIT_FAILED;
}

enum exit_code command_misused(const struct invocation *call, const char *format, ...) {
    struct error complaint;
    ERROR_SET_VARIADIC(&complaint, format);
    log_error("%s; see `kith %s --help`", complaint.text, call->command->name);
    return EXIT_USAGE;
}

enum exit_code command_query(const struct invocation *call,
                             bool (*query)(const struct invocation *call, struct snapshot *snapshot,
                                           struct error *error)) {
    const char *folder = options_text(call->options, "state");
    if (!folder) return command_misused(call, "--state is missing");
    struct error error;
    struct snapshot *snapshot = snapshot_open(call->topology, folder, &error);
    if (!snapshot) return command_failed(&error);
    bool answered = query(call, snapshot, &error);
    answered = state_ok(snapshot->state, &error) && answered;
    snapshot_close(snapshot);
    return answered ? EXIT_OK : command_failed(&error);
}

bool command_files_exist(const struct invocation *call, struct error *error) {
    for (size_t i = 0; i < call->count; i++)
        if (strcmp(call->arguments[i], "-") != 0 && access(call->arguments[i], R_OK) != 0)
            return FAIL(error, "%s: %s", call->arguments[i], strerror(errno));
    return true;
}

void command_print_lines(const char *heading, struct buffer *lines) {
    struct buffer out = {0};
    char *rest = buffer_text(lines);
    for (const char *line; (line = strtok_r(rest, "\n", &rest));) {
        if (heading) text_add_printable(&out, bytes_of(heading));
        if (heading) buffer_printf(&out, ": ");
        text_add_printable(&out, bytes_of(line));
        buffer_add_char(&out, '\n');
    }
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}

void command_print_json(const ProtobufCMessage *message) {
    struct buffer line = {0};
    json_add_message(&line, message);
    buffer_add_char(&line, '\n');
    fwrite(line.data, 1, line.size, stdout);
    buffer_free(&line);
}
