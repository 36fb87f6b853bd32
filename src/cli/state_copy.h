/* Backups. A backup is itself a state directory, so queries can read it too. */
#pragma once

#include "cli/command.h"

/* Copies the state as it stands at this moment into a directory that is new or empty. */
enum exit_code state_copy(const struct invocation *call, const char *from, const char *to);
