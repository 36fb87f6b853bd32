/* What --help prints. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

extern const char help_tagline[];

/* Such as "-n, --top N". */
void help_add_form(struct buffer *out, const struct option_spec *spec);
/* What the option does, and its default. */
void help_add_meaning(struct buffer *out, const struct option_spec *spec);
/* A line for each form of the command. */
void help_add_usage(struct buffer *out, const struct command *command, const char *indent);

void help_print_overview(FILE *out);
void help_print_command(const struct command *command, const struct options *options);
