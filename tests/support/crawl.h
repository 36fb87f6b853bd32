/* Crawl events for a driver that runs the crawl operators alone. */
#pragma once

#include "proto/events.pb-c.h"
#include "proto/locality.pb-c.h"
#include "support/driver.h"
#include "synthetic/stream.h"

struct driver *crawl_open(const char *settings);
/* While set, the forests lose their whole cache at each commit. */
extern bool crawl_cache_is_tiny;

/* `links` has hrefs with spaces between them. NULL means that they are unknown. */
void crawl_page(struct driver *driver, int64_t time_ms, const char *url, const char *links);
void crawl_link(struct driver *driver, int64_t time_ms, const char *source, const char *target,
                bool deleted);
/* `how` is "deleted", "not_found", or where the page redirects to. */
void crawl_end(struct driver *driver, int64_t time_ms, const char *url, const char *how);

/* Sends the stream of `kith generate web` with settings such as "links=1000 seed=2". */
void crawl_generate(struct driver *driver, const char *settings);
void crawl_generate_into(stream_sink *sink, void *argument, const char *settings);

/* Settles, and returns the newest record on the locality topic, or NULL. */
Kith__Locality *crawl_locality(struct driver *driver, const char *key);
/* Settles, and fails the test unless forest_verify() passes. */
void crawl_verify(struct driver *driver);
