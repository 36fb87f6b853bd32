/* Options from the three places that give them. A flag overrides an environment variable, which
 * overrides the config file; the values of a list add up. */
#pragma once

#include "cli/command.h"

/* --config */
extern const struct option_spec configure_options[];

/* Sets call->options, and moves the other words to the front as call->arguments. One file may serve
 * several commands, so it may hold any option for which `known_to_any_command` is true. */
MUST_USE bool configure(struct invocation *call, char **words, size_t count,
                        bool (*known_to_any_command)(const struct invocation *call,
                                                     const char *name),
                        struct error *error);
