/* Ctrl-C and SIGTERM. */
#pragma once

#include <stdatomic.h>

/* From now on, the first of them only sets the flag. A second one ends the process. */
const atomic_bool *stop_on_signal(void);
