#include "http/server.h"

#include <limits.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "http/exchange.h"
#include "http/watchdog.h"
#include "system/log.h"

/* This bounds a request's line and headers together. */
enum { CONNECTION_MEMORY_BYTES = 32 << 10 };

static bool check_listen(const char *value, struct error *error) {
    return listener_parse(value, &(struct authority){0}, error);
}

static bool check_advertise(const char *value, struct error *error) {
    struct authority authority;
    return (authority_parse(bytes_of(value), &authority) && *authority.host) ||
           FAIL(error, "expected HOST or HOST:PORT");
}

/* clang-format off */
#define ADDRESS_OPTION_SPECS                                                                       \
    {"listen", OPTION_TEXT, "HOST:PORT", .check = check_listen,                                    \
     .help = "Serve HTTP here; a port alone is on loopback, and port 0 is any free one"},          \
    {"token-file", OPTION_TEXT, "FILE",                                                            \
     .help = "Demand the token in this file, or in KITH_TOKEN; needed off loopback"},              \
    {"allow-host", OPTION_LIST, "NAME", .help = "Another name by which clients reach the server"}

#define LIMIT_OPTION_SPECS                                                                         \
    {"http-connections", OPTION_INT, "N", "512", "The most connections to hold open", .low = 1,    \
     .high = 10000},                                                                               \
    {"http-timeout", OPTION_INT, "SECONDS", "30",                                                  \
     "How long a client may take to send its headers or its body, or to read", .low = 1,           \
     .high = 3600}
/* clang-format on */

const struct option_spec http_options[] = {
    ADDRESS_OPTION_SPECS,
    {"advertise", OPTION_TEXT, "HOST[:PORT]", .check = check_advertise,
     .help = "Where other instances reach this one, if not at --listen or the machine's name"},
    LIMIT_OPTION_SPECS,
    {0},
};

const struct option_spec http_unadvertised_options[] = {
    ADDRESS_OPTION_SPECS, LIMIT_OPTION_SPECS, {0}};

struct http_server {
    struct site site;
    struct listener listener;
    struct authority_text address;
    unsigned connections_max;
    struct MHD_Daemon *daemon;
};

static struct authority advertised_by(const struct listener *listener, const char *given) {
    struct authority authority = listener->bound;
    if (given) {
        bool parsed = authority_parse(bytes_of(given), &authority);
        INVARIANT(parsed);
        if (authority.port < 0) authority.port = listener->bound.port;
    } else if (host_kind_of(authority.host) == HOST_ANY) {
        char name[sizeof authority.host] = "";
        struct authority machine;
        if (gethostname(name, sizeof name - 1) == 0 && authority_parse(bytes_of(name), &machine))
            memcpy(authority.host, machine.host, sizeof machine.host);
    }
    return authority;
}

/* Connections must not use up the descriptors that the store needs. */
static void raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool bind_and_guard(struct http_server *server, const struct options *options,
                           struct error *error) {
    const char *listen = options_text(options, "listen");
    if (!listener_bind(&server->listener, listen ? listen : "8080", error)) return false;
    const char *advertise =
        options_find(options, bytes_of("advertise")) ? options_text(options, "advertise") : NULL;
    struct authority advertised = advertised_by(&server->listener, advertise);
    server->address = authority_format(&advertised);
    return guard_open(&server->site.guard, options, &server->listener, &advertised, error) &&
           listener_listen(&server->listener, error);
}

/* By default glibc lets threads share arenas, and a request would then wait for a lock that a
 * thread of low priority holds. It reads this setting once, so it must come before most threads do.
 */
static void give_each_thread_an_arena(void) {
    mallopt(M_ARENA_MAX, INT_MAX);
}

struct http_server *http_open(const struct options *options, struct error *error) {
    give_each_thread_an_arena();
    struct http_server *server = NEW(struct http_server);
    server->listener.socket = -1;
    server->connections_max = (unsigned)options_int(options, "http-connections");
    server->site.timeout_s = (double)options_int(options, "http-timeout");
    server->site.watchdog = watchdog_open();
    if (bind_and_guard(server, options, error)) return server;
    http_close(server);
    return NULL;
}

void http_add_route(struct http_server *server, struct http_route route) {
    INVARIANT(!server->daemon);
    VEC_PUSH(&server->site.routes, (struct served_route){.route = route});
}

bool http_start(struct http_server *server, struct error *error) {
    raise_file_limit();
    struct site *site = &server->site;
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener.socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, server->connections_max, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_STRICT_FOR_CLIENT, 1, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)exchange_on_connection, site},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_on_end, site},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        exchange_on_request, site, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (!server->daemon) return FAIL(error, "cannot start the HTTP server");
    log_info("listening on http://%s", authority_format(&server->listener.bound).text);
    return true;
}

void http_close(struct http_server *server) {
    if (!server) return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    else if (server->listener.socket >= 0)
        close(server->listener.socket);
    watchdog_close(server->site.watchdog);
    guard_close(&server->site.guard);
    VEC_FREE(&server->site.routes);
    free(server);
}

const char *http_address(const struct http_server *server) {
    return server->address.text;
}

const char *http_token(const struct http_server *server) {
    return server->site.guard.token;
}

static void add_route_family(const struct site *site, const char *name,
                             void (*write)(const struct route_counts *, const char *, const char *,
                                           struct buffer *),
                             struct buffer *out) {
    struct buffer label = {0};
    VEC_EACH (served, &site->routes) {
        label.size = 0;
        buffer_printf(&label, "%s %s", served->route.method, served->route.path);
        write(&served->counts, name, buffer_text(&label), out);
    }
    write(&site->unrouted, name, "other", out);
    buffer_free(&label);
}

void http_add_metrics(struct http_server *server, struct buffer *out) {
    static const char requests[] = "kith_http_requests_total";
    static const char durations[] = "kith_http_request_duration_seconds";
    metric_family(out, requests, "counter", "Requests answered, by route and class of status.");
    add_route_family(&server->site, requests, route_counts_write_statuses, out);
    metric_family(out, durations, "histogram", "Time from a whole request to its answer.");
    add_route_family(&server->site, durations, route_counts_write_latency, out);
    struct watchdog_counts counts = watchdog_counts(server->site.watchdog);
    metric_single(out, "kith_http_connections", "Open connections.", (double)counts.watched);
    metric_single(out, "kith_http_body_bytes", "Bytes held for the bodies of requests under way.",
                  (double)server->site.held_bytes);
    metric_single(out, "kith_http_timeouts_total", "Connections closed for being slow or idle.",
                  (double)counts.cut_off);
}
