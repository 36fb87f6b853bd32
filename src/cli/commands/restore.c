#include "cli/state_copy.h"

static enum exit_code run(const struct invocation *call) {
    return state_copy(call, call->arguments[0], options_text(call->options, "state"));
}

const struct command restore_command = {
    .name = "restore",
    .usage = "--state DIR BACKUP",
    .summary = "Fill a new state directory from a backup",
    .details =
        "On Kafka, the next `kith run` then reads only what the changelogs have gained since.",
    .options = OPTION_TABLES(state_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
