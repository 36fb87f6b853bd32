#include <errno.h>

#include "cli/configure.h"
#include "cli/help.h"
#include "cli/registry.h"
#include "operators/all.h"
#include "system/log.h"

static bool known_to_any_command(const struct invocation *call, const char *name) {
    bool known = false;
    for (const struct command *const *command = all_commands; *command && !known; command++) {
        struct options options = command_options(*command, call->topology);
        known = options_find(&options, bytes_of(name)) != NULL;
        options_free(&options);
    }
    return known;
}

static enum exit_code invoke(struct invocation *call, char **words, size_t count) {
    const struct command *command = call->command;
    struct error error;
    if (!configure(call, words, count, known_to_any_command, &error))
        return command_misused(call, "%s", error.text);
    if (options_flag(call->options, "help")) {
        help_print_command(command, call->options);
        return EXIT_OK;
    }
    if (options_is(call->options, "log-format", "json")) log_set_format(LOG_JSON);
    if (options_flag(call->options, "quiet")) log_set_lowest_level(LOG_WARNING);
    if (call->count < command->arguments_min)
        return command_misused(call, "an argument is missing");
    if (call->count > command->arguments_max)
        return command_misused(call, "'%s' is one argument too many",
                               call->arguments[command->arguments_max]);
    return command->run(call);
}

static enum exit_code start(const struct command *command, char **words, size_t count) {
    struct topology topology = topology_of(all_operators);
    struct options options = command_options(command, &topology);
    struct invocation call = {.command = command, .options = &options, .topology = &topology};
    enum exit_code code = invoke(&call, words, count);
    options_free(&options);
    topology_free(&topology);
    return code;
}

static enum exit_code dispatch(char **words, size_t count) {
    if (count == 0) {
        help_print_overview(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) {
        help_print_overview(stdout);
        return EXIT_OK;
    }
    if (!strcmp(words[0], "--version")) {
        puts("kith " KITH_VERSION);
        return EXIT_OK;
    }
    for (const struct command *const *command = all_commands; *command; command++)
        if (!strcmp(words[0], (*command)->name)) return start(*command, words + 1, count - 1);
    log_error("there is no command '%s'; see `kith --help`", words[0]);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    enum exit_code code = dispatch(argv + 1, (size_t)argc - 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_error("cannot write the result: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return (int)code;
}
