/* The HTTP API of a running instance. docs/api.md is its manual.
 *
 *     POST ── postbox ──▶ the embedded bus, or the relay to Kafka
 *     GET ─┬─ models     ◀── committed rows, through the observer
 *          ├─ the store, frozen for the request
 *          └─ the instance that owns the answer, found by peers
 */
#pragma once

#include "api/postbox.h"
#include "http/server.h"
#include "runtime/engine.h"

/* Adds its routes to a server that has yet to start. With --brokers, it writes to Kafka itself.
 * The options are copied. */
struct api *api_open(struct http_server *server, const struct topology *topology,
                     const struct options *options);
/* Refuses the writes that still wait, so that the server can be closed. */
void api_stop(struct api *api);
/* After the server and the bus. */
void api_close(struct api *api);

/* To be told all that the bus tells. */
const struct observer *api_observer(struct api *api);

/* Without a broker, the thread that commits empties the postbox, and says whether it is still
 * loading its files. That takes effect with its next report. */
struct postbox *api_postbox(struct api *api);
void api_set_loading(struct api *api, bool loading);
