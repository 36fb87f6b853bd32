/* What the benchmarks' programs for a real broker share. */
#pragma once

#include "kafka/follower.h"

struct tool {
    struct options options;
    char **arguments; /* those that are not options */
    size_t count;
    struct kafka kafka;
    struct error error;
};

/* Takes kafka_options and `specs`, connects, and calls `run`. Returns the exit code. */
int tool_main(int argc, char **argv, const struct option_spec *specs, bool (*run)(struct tool *));

/* Adds each partition of a topic that must exist, at its beginning. */
MUST_USE bool tool_find_places(struct tool *tool, const struct topic *topic, struct places *places);
