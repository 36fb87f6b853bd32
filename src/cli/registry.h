/* Every command, and what each takes. */
#pragma once

#include "cli/command.h"

/* In the order of their names, then NULL. */
extern const struct command *const all_commands[];

/* All of a command's options, with none given. */
struct options command_options(const struct command *command, const struct topology *topology);
