/* The command line. */
#pragma once

#include "cli/command.h"

/* Sets call->options from the words, and moves the other words to the front as call->arguments. */
MUST_USE bool arguments_parse(struct invocation *call, char **words, size_t count,
                              struct error *error);
