/* A file's rating events, in memory. Zeroed, it is empty. */
#pragma once

#include "base/names.h"
#include "cli/tally.h"

struct observation {
    char *user, *item; /* either is empty in an erasure */
    double rating;     /* NaN if the event is no rating */
    int64_t time_ms;
    bool deleted, hidden;
};

struct dataset {
    struct names ids;
    VEC(struct observation) events;
    struct tally tally;
};

/* Fails if the file has no ratings. */
MUST_USE bool dataset_read(struct dataset *dataset, const char *path, const struct options *options,
                           struct error *error);
/* The dataset gets its own copies of the ids. */
void dataset_add(struct dataset *dataset, struct observation event);
/* Events with the same time keep their order. */
void dataset_sort_by_time(struct dataset *dataset);
void dataset_free(struct dataset *dataset);
