/* Topics as the user names them and reads them. */
#pragma once

#include "cli/command.h"

/* An input or output, by its name with or without the prefix. */
const struct topic *topic_named_by_user(const struct invocation *call, const char *name,
                                        struct error *error);

/* One line of JSON on standard output. For an output it is the message's fields after a "key", or
 * "deleted" for a tombstone. For an input it is the event, as kith would read it again. */
void topic_print_line(const struct topic *topic, struct bytes key, struct bytes value);
