/* What --help prints. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

void help_print_overview(FILE *out, const struct command *const *commands);
void help_print_command(const struct command *command, const struct options *options);
