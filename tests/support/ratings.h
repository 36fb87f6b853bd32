/* Rating events for a driver that runs the recommender's operators alone. */
#pragma once

#include "recommender/answer.h"
#include "recommender/view.h"
#include "support/driver.h"

/* The scale is 1:5 unless the settings give another. */
struct driver *ratings_open(const char *settings);
struct recommender *ratings_view(struct driver *driver);

void ratings_rate(struct driver *driver, int64_t time_ms, const char *user, const char *item,
                  double rating);
/* `what` is "delete", "hide", "unhide", or else a title. An empty id is left out. */
void ratings_tell(struct driver *driver, int64_t time_ms, const char *user, const char *item,
                  const char *what);
/* Sends the stream of `kith generate ratings` with these sizes, as a backfill, and commits it. */
void ratings_backfill(struct driver *driver, int ratings, int users, int items);

/* NaN if the user has no rating of the item. */
double ratings_stored(struct driver *driver, const char *user, const char *item);
/* The newest list on the topic, or NULL. */
Kith__Recommendations *ratings_list(struct driver *driver, const char *user);
/* Settles, and fails the test unless ratings_verify() passes. */
void ratings_check(struct driver *driver);
