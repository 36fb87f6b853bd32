/* Pages as Scrapy, Scrapy Cluster and their like report them: with a status, headers or a body. */
#pragma once

#include "events/compose.h"

/* The composer holds the record read as a plain page event. If the fields tell of a fetch, that
 * gives way to what the fetch means. */
MUST_USE bool crawler_record_apply(struct composer *composer, const struct fields *fields,
                                   struct error *error);
