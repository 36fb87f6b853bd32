/* For what serves a running instance to others. Calls come from the thread that commits, and hold
 * it up, so they should only copy or queue. */
#pragma once

#include "runtime/tables.h"

struct engine;

struct health {
    /* Every assigned partition is restored. Always true without a broker. */
    bool restored;
    /* Each has been heard from. The same. */
    bool knows_lag;
    bool catching_up;
    /* Offsets that the assigned partitions are known to hold beyond the commit. */
    uint64_t lag;
    uint64_t backlog;
    /* Committed since the process began. */
    uint64_t input_records, rejected_records, commits;
};

struct observer {
    void *argument;
    /* The views have been loaded anew from the tables. Other threads may read tables->state, whose
     * options, seed and partitions stay as they are, until closing() returns. */
    void (*opened)(void *argument, struct tables *tables);
    /* A committed output of this instance, or a committed row of a shared table from any instance.
     * A followed row may reach the tables a little later. */
    void (*record)(void *argument, const struct outgoing *record);
    /* After each commit's records, and when the partitions change. The tasks' gauges are in the
     * engine. */
    void (*report)(void *argument, const struct health *health, const struct engine *engine);
    void (*closing)(void *argument);
    /* What it holds that grows with the data, which counts against --memory as the views do. */
    size_t (*memory_bytes)(void *argument);
};
