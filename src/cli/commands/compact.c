#include "cli/command.h"

static enum exit_code run(const struct invocation *call) {
    const char *folder = options_text(call->options, "state");
    if (!folder) return command_misused(call, "--state is missing");
    struct error error;
    struct snapshot *existing = snapshot_open(call->topology, folder, &error);
    struct tables *tables =
        existing ? tables_open(folder, STORE_DURABLE, &existing->options, &error) : NULL;
    bool compacted = tables && store_compact(tables->store, &error);
    tables_close(tables);
    snapshot_close(existing);
    return compacted ? EXIT_OK : command_failed(&error);
}

const struct command compact_command = {
    .name = "compact",
    .usage = "--state DIR",
    .summary = "Give back the disk space of replaced and deleted rows",
    .details =
        "RocksDB does that by itself in time. This does it now, such as after a backfill or an\n"
        "erasure. No instance may be running on the directory.",
    .options = OPTION_TABLES(state_options),
    .run = run,
};
