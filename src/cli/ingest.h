/* `kith run` on files. */
#pragma once

#include "cli/command.h"

/* Reads the arguments into --state, settles, and says what happened. */
enum exit_code ingest_files(const struct invocation *call, struct workers *workers);
