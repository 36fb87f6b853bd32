/* The hosts closest to a seed. An answer takes a solve of the whole host graph, so one is made at a
 * time, and it is kept until the graph changes. */
#pragma once

#include "dataflow/task.h"

struct rankings_kept *rankings_open(void);
void rankings_close(struct rankings_kept *kept);

/* For the thread that commits: a row of any table, and then the end of its commit. NULL stands for
 * all rows. */
void rankings_note_row(struct rankings_kept *kept, const struct outgoing *row);
void rankings_commit(struct rankings_kept *kept);
