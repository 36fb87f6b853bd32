/* The HTTP server. Before a handler sees a request, the server has checked its Host, Origin, token
 * and size, and it adds the security headers to every answer.
 *
 * Each connection has a thread, so a handler may block without holding up any other request, and
 * must be safe to run on many threads at once. */
#pragma once

#include "base/options.h"
#include "http/request.h"

enum {
    HTTP_BODY_BYTES_MAX = 32 << 20,
    HTTP_HELD_BYTES_MAX = 256 << 20, /* the bodies of all requests under way */
};

/* --listen, --token-file, --allow-host, --advertise, --http-connections, --http-timeout */
extern const struct option_spec http_options[];
/* The same without --advertise, for a server that no instance calls. */
extern const struct option_spec http_unadvertised_options[];

struct http_route {
    const char *method; /* GET takes HEAD too. Only POST takes a body. */
    const char *path;   /* matched exactly */
    /* Ends by calling one of the http_reply functions. */
    void (*handle)(void *argument, struct http_request *request);
    void *argument;
    /* Optional: the query arguments that it takes, as "a b c". Any other is then refused. */
    const char *takes;
    /* Answered without the token. Only for probes, which tell nothing of the data. */
    bool needs_no_token;
};

/* Binds the address of --listen, or 127.0.0.1:8080 without it. Connections wait until
 * http_start(). The options are borrowed. */
struct http_server *http_open(const struct options *options, struct error *error);
/* Before http_start(). The strings are borrowed. */
void http_add_route(struct http_server *server, struct http_route route);
/* Also logs "listening on http://HOST:PORT". */
MUST_USE bool http_start(struct http_server *server, struct error *error);
/* Waits for the handlers that are running, and frees the server. It takes NULL. */
void http_close(struct http_server *server);

/* HOST:PORT at which other machines, or on loopback other processes, reach this server. */
const char *http_address(const struct http_server *server);
/* NULL if there is none. */
const char *http_token(const struct http_server *server);
/* Appends the server's own counters, in Prometheus's text format. */
void http_add_metrics(struct http_server *server, struct buffer *out);
