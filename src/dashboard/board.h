/* What the dashboard shows, held in memory. One thread feeds it, from a running instance without a
 * broker or through dashboard/watch.h, while the server's threads answer the page from it. */
#pragma once

#include "runtime/engine.h"

struct board;
struct http_server;

struct board *board_open(void);
/* Stop the server and the feeding first. */
void board_close(struct board *board);

/* Adds the page at /, its files under /assets/ and its data under /dashboard/. `has_api` says
 * whether this server also answers /v1/, which the page then uses to drill down. */
void board_serve(struct board *board, struct http_server *server, bool has_api);
/* For a server without the API: passes the page's drill-downs on to an instance that has it. */
void board_relay_api(struct board *board, struct http_server *server);

/* The outputs that it uses, NULL-terminated. Without a broker, the bus must make them. */
extern const struct topic *const board_topics[];

/* These three go with an observer's opened(), record() and report(), without a broker. */

/* Takes in what the state directory already holds. Only the first call does anything. */
void board_load(struct board *board, struct tables *tables);
/* In protobuf or JSON, or a tombstone. Records of other topics are ignored. */
void board_take(struct board *board, const struct outgoing *record);
void board_report(struct board *board, const struct health *health, const struct engine *engine);
