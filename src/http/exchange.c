#include "http/exchange.h"

#include <math.h>

#include "base/ascii.h"
#include "base/text.h"
#include "http/watchdog.h"
#include "system/clock.h"

/* A connection, and the request that is under way on it. */
struct exchange {
    struct watch watch;
    struct http_request request;
    struct served_route *served;
    struct buffer body;
};

static const char *const fixed_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

/* These only bear on a document that a browser shows. */
static const char *const page_headers[][2] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; object-src 'none'; "
                                "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

/* The client has this long for each step: to send the headers, to send the body, and to read. */
static void start_timer(const struct site *site, struct exchange *exchange) {
    exchange->watch.deadline_s = clock_steady_s() + site->timeout_s;
}

static void drop_body(struct site *site, struct exchange *exchange) {
    if (exchange->body.size) site->held_bytes -= exchange->body.size;
    buffer_free(&exchange->body);
}

void exchange_on_connection(void *argument, struct MHD_Connection *connection, void **context,
                            enum MHD_ConnectionNotificationCode code) {
    struct site *site = argument;
    struct exchange *exchange = *context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = exchange = NEW(struct exchange);
        exchange->watch.socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        start_timer(site, exchange);
        watchdog_add(site->watchdog, &exchange->watch);
    } else {
        watchdog_remove(site->watchdog, &exchange->watch);
        arena_free(&exchange->request.arena);
        buffer_free(&exchange->request.reply);
        free(exchange);
    }
}

void exchange_on_end(void *argument, struct MHD_Connection *connection, void **context,
                     enum MHD_RequestTerminationCode code) {
    (void)connection, (void)code;
    enum { KEPT_REPLY_BYTES = 64 << 10 };
    struct exchange *exchange = *context;
    if (!exchange) return;
    struct http_request *request = &exchange->request;
    drop_body(argument, exchange);
    arena_free(&request->arena);
    if (request->reply.capacity > KEPT_REPLY_BYTES) buffer_free(&request->reply);
    request->reply.size = 0;
    *request = (struct http_request){.reply = request->reply};
    start_timer(argument, exchange);
}

static bool takes_method(const struct http_route *route, const char *method) {
    return strcmp(route->method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0;
}

/* The route for this path and method; failing that, any for this path. */
static struct served_route *find_route(const struct site *site, const char *path,
                                       const char *method) {
    struct served_route *found = NULL;
    VEC_EACH (served, &site->routes) {
        if (strcmp(served->route.path, path) != 0) continue;
        found = served;
        if (takes_method(&served->route, method)) break;
    }
    return found;
}

static void add_allowed_methods(const struct site *site, const char *path,
                                struct MHD_Response *response) {
    VEC_EACH (served, &site->routes)
        if (strcmp(served->route.path, path) == 0)
            MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, served->route.method);
}

static enum MHD_Result answer(struct site *site, struct exchange *exchange, double seconds) {
    const struct http_request *request = &exchange->request;
    route_counts_add(exchange->served ? &exchange->served->counts : &site->unrouted,
                     request->status, seconds);
    struct bytes body =
        request->lasting_reply.data ? request->lasting_reply : buffer_bytes(&request->reply);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_PERSISTENT);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, request->content_type);
    for (size_t i = 0; i < COUNT_OF(fixed_headers); i++)
        MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    for (size_t i = 0; strcmp(request->content_type, HTTP_JSON) != 0 && i < COUNT_OF(page_headers);
         i++)
        MHD_add_response_header(response, page_headers[i][0], page_headers[i][1]);
    if (request->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Basic realm=\"kith: any user name, and the token as password\"");
    if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        add_allowed_methods(site, request->path, response);
    if (request->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    enum MHD_Result result = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    start_timer(site, exchange);
    return result;
}

static bool is_text(const char *text, size_t size) {
    return !size || (strlen(text) == size && text_is_utf8(bytes_at(text, size)));
}

/* An id that was cut at a NUL would name somebody else. */
static enum MHD_Result check_argument(void *argument, enum MHD_ValueKind kind, const char *name,
                                      size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    struct exchange *exchange = argument;
    struct http_request *request = &exchange->request;
    const char *takes = exchange->served->route.takes;
    if (!is_text(name, name_size) || !is_text(value, value_size))
        http_reply_error(request, MHD_HTTP_BAD_REQUEST, "arguments must be UTF-8, with no NUL");
    else if (takes && name_size && !ascii_is_among(bytes_of(name), takes))
        http_reply_error(request, MHD_HTTP_BAD_REQUEST, "there is no argument '%.60s' here%s%s",
                         name, *takes ? "; it takes: " : "", takes);
    return request->status ? MHD_NO : MHD_YES;
}

/* Answers 413 if the body is too large for its route. */
static bool body_fits(struct exchange *exchange, uint64_t size) {
    const char *method = exchange->served->route.method;
    if (size && strcmp(method, "POST") != 0)
        http_reply_error(&exchange->request, MHD_HTTP_CONTENT_TOO_LARGE, "%s takes no body",
                         method);
    else if (size > HTTP_BODY_BYTES_MAX)
        http_reply_error(&exchange->request, MHD_HTTP_CONTENT_TOO_LARGE,
                         "the body is over the limit of %d MiB", HTTP_BODY_BYTES_MAX >> 20);
    return exchange->request.status == 0;
}

/* Decides on the headers alone, so that the body of a refused request is never read. */
static void screen(const struct site *site, struct exchange *exchange, const char *method) {
    struct http_request *request = &exchange->request;
    const struct served_route *served = exchange->served = find_route(site, request->path, method);
    if (!guard_admits(&site->guard, request, !served || !served->route.needs_no_token)) return;
    const char *length = http_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!served)
        http_reply_error(request, MHD_HTTP_NOT_FOUND, "there is no such path");
    else if (!takes_method(&served->route, method))
        http_reply_error(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes another method");
    else if (!length || body_fits(exchange, strtoull(length, NULL, 10)))
        MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, check_argument,
                                    exchange);
}

/* libmicrohttpd cannot answer in the middle of a body, so after a refusal the rest is dropped. */
static void take_upload(struct site *site, struct exchange *exchange, struct bytes part) {
    if (!exchange->request.status && body_fits(exchange, exchange->body.size + part.size)) {
        buffer_add(&exchange->body, part);
        if (atomic_fetch_add(&site->held_bytes, part.size) + part.size > HTTP_HELD_BYTES_MAX)
            http_reply_error(&exchange->request, MHD_HTTP_SERVICE_UNAVAILABLE,
                             "too many large requests are under way");
    }
    if (exchange->request.status) drop_body(site, exchange);
}

enum MHD_Result exchange_on_request(void *argument, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *upload, size_t *upload_size, void **context) {
    (void)version;
    struct site *site = argument;
    struct exchange *exchange = *context;
    if (!exchange) {
        *context = exchange =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        exchange->request.connection = connection;
        exchange->request.path = path;
        start_timer(site, exchange);
        screen(site, exchange, method);
        return exchange->request.status ? answer(site, exchange, 0) : MHD_YES;
    }
    if (*upload_size) {
        take_upload(site, exchange, bytes_at(upload, *upload_size));
        *upload_size = 0;
        return MHD_YES;
    }
    double started_s = clock_steady_s();
    exchange->watch.deadline_s = INFINITY;
    exchange->request.body = buffer_bytes(&exchange->body);
    const struct http_route *route = &exchange->served->route;
    if (!exchange->request.status) route->handle(route->argument, &exchange->request);
    drop_body(site, exchange);
    return answer(site, exchange, clock_steady_s() - started_s);
}
