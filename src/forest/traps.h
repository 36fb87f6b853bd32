/* Signs of a crawler trap in one directory. A set of them has the bit 1 << kind for each. */
#pragma once

#include "base/arena.h"
#include "forest/counts.h"
#include "proto/locality.pb-c.h"

enum {
    TRAP_KINDS = KITH__ALERT__KIND__QUERY_EXPLOSION + 1,
    TRAP_REPEATS = 3,     /* of a run of segments, back to back */
    TRAP_OCCURRENCES = 5, /* of one segment, anywhere */
    TRAP_DEPTH = 24,
    TRAP_ENTRIES = 50000, /* static URLs or subdirectories */
    TRAP_QUERIES = 10000,
    TRAP_SAMPLES = 5,
};

/* Only the topmost directory of a branch has such a sign, not all below it. */
unsigned traps_by_path(struct bytes directory);
/* From a directory's counts. */
unsigned traps_by_size(const struct counts *counts);

/* An alert with no host and no samples yet. */
Kith__Alert *trap_alert(struct arena *arena, Kith__Alert__Kind kind, struct bytes directory,
                        const struct counts *counts);
/* Takes the path `directory` + `rest`, if it shows the trap and there is room. */
void trap_add_sample(struct arena *arena, Kith__Alert *alert, struct bytes directory,
                     struct bytes rest);
/* Names the host, in the alert and in its samples. */
void trap_set_host(struct arena *arena, Kith__Alert *alert, struct bytes host);
