/* Turns crawl events into letters to their pages. All URL parsing happens here, where it needs no
 * state and can run on every core. */
#pragma once

#include "events/crawl_event.h"

struct router *router_open(struct task *task);
void router_close(struct router *router);
/* Rejects the record if the page's URL is of no use. A link of no use is only tallied. */
void router_route(struct router *router, const struct crawl_event *event,
                  const struct record *record);
/* Sends all that has been routed. */
void router_flush(struct router *router);
