/* The production operators, run on a state in memory. */
#pragma once

#include "cli/evaluation/dataset.h"
#include "embedded/bus.h"
#include "recommender/view.h"

struct trial {
    struct topology topology;
    struct options options;
    struct embedded *bus;
    struct model *model;
    struct arena arena;
    size_t uncommitted;
};

/* The options must have a scale. There is one partition, so events are taken in their order. */
struct trial *trial_open(const struct options *options, struct workers *workers,
                         struct error *error);
void trial_close(struct trial *trial);

/* As a backfill, with no deferred work done. */
MUST_USE bool trial_load(struct trial *trial, const struct observation *events, size_t count,
                         struct error *error);
/* As live traffic, with one slice of deferred work after every `events_per_slice`. */
MUST_USE bool trial_stream(struct trial *trial, const struct observation *events, size_t count,
                           size_t events_per_slice, struct error *error);
MUST_USE bool trial_settle(struct trial *trial, struct error *error);

/* Adds the ratings that stand now, after all re-ratings and deletions. */
void trial_list_ratings(const struct trial *trial, struct dataset *ratings);
