/* `kith run` on files. */
#pragma once

#include "cli/serving.h"

/* Reads the arguments into --state, settles, and says what happened. With `serving`, it also takes
 * posted events, until it is stopped. */
enum exit_code ingest_files(const struct invocation *call, struct workers *workers,
                            struct serving *serving);
