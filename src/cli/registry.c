#include "cli/registry.h"

#include "cli/configure.h"

#define ENTRY(name) extern const struct command name##_command;
#include "commands.inc"
#undef ENTRY

#define ENTRY(name) &name##_command,
const struct command *const all_commands[] = {
#include "commands.inc"
    NULL,
};

static const struct option_spec common_options[] = {
    {"log-format", OPTION_CHOICE, "text|json", "text", .help = "How standard error is written"},
    {"quiet", OPTION_FLAG, .help = "Log only warnings and errors", .letter = 'q'},
    {"help", OPTION_FLAG, .help = "Print this", .letter = 'h'},
    {0},
};

struct options command_options(const struct command *command, const struct topology *topology) {
    struct options options = {0};
    for (const struct option_spec *const *table = command->options; table && *table; table++)
        options_add(&options, *table);
    if (command->runs_operators) topology_add_options(topology, &options);
    options_add(&options, configure_options);
    options_add(&options, common_options);
    return options;
}
