/* The command line. */
#pragma once

#include "base/options.h"

/* Sets the options that the words give, and moves the *others words to the front. */
MUST_USE bool arguments_parse(struct options *options, char **words, size_t count, size_t *others,
                              struct error *error);
