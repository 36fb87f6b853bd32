#include "cli/state_copy.h"

static enum exit_code run(const struct invocation *call) {
    return state_copy(call, options_text(call->options, "state"), call->arguments[0]);
}

const struct command backup_command = {
    .name = "backup",
    .usage = "--state DIR BACKUP",
    .summary = "Copy the state as of its last commit, also while an instance runs",
    .details = "BACKUP is a new or empty directory.",
    .options = OPTION_TABLES(state_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
