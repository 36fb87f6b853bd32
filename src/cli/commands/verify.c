#include <stdio.h>

#include "cli/command.h"
#include "verify_forest/verify.h"
#include "verify_ratings/verify.h"

static bool verify(const struct invocation *call, struct snapshot *snapshot, struct error *error) {
    VEC_EACH (topic, &call->topology->topics)
        if (topic_is_table(*topic) && !snapshot_holds_all(snapshot, *topic, error)) return false;
    struct buffer report = {0};
    bool agrees = forest_verify(snapshot->state, &report);
    agrees &= ratings_verify(snapshot->state, &report);
    command_print_lines(NULL, &report);
    buffer_free(&report);
    return agrees || FAIL(error, "the state differs from what its facts give");
}

static enum exit_code run(const struct invocation *call) {
    return command_query(call, verify);
}

const struct command verify_command = {
    .name = "verify",
    .usage = "--state DIR",
    .summary = "Recompute everything from the stored facts, and fail on a difference",
    .details =
        "It uses plain, slow code that shares nothing with the operators. The state must be\n"
        "settled, and the directory must hold every partition.",
    .options = OPTION_TABLES(state_options),
    .run = run,
};
