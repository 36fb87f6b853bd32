/* The options that are fixed when a state is created, held against those given now. */
#pragma once

#include "base/message.h"
#include "base/options.h"
#include "proto/runtime.pb-c.h"

/* Covers the state directory and every topic. A change needs a stored sample, and a migration
 * from each format that was released. The first was not. */
enum { FORMAT_VERSION = 2 };

#define PARTITIONS_DEFAULT "8"

/* Gives `options` the stored values, and returns the settings to keep from now on, in the arena.
 * Those are `stored` itself unless an option that had no value, or a guessed one, now gets one.
 * Without `stored`, they are new. Fails, with NULL, if an option contradicts a stored value. */
Kith__Settings *settings_agree(Kith__Settings *stored, struct options *options, struct arena *arena,
                               struct error *error);

/* The option's value as it is stored, which for a list is one value a line. NULL if it has none. */
char *settings_value_of(const struct option *option, struct arena *arena);

/* NULL if the option has no stored value. */
Kith__Setting *settings_find(const Kith__Settings *settings, const char *name);
/* The default if there are no settings yet. */
uint32_t settings_partitions(const Kith__Settings *settings);
/* A copy in which the option has this value. */
Kith__Settings *settings_with(const Kith__Settings *settings, const char *name, const char *value,
                              bool guessed, struct arena *arena);
