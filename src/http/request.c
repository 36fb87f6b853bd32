#include "http/request.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>

#include "base/error.h"
#include "proto/http.pb-c.h"
#include "json/writer.h"

const char *http_query(const struct http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

struct query_walk {
    void (*visit)(void *argument, const char *name, const char *value);
    void *argument;
};

static enum MHD_Result visit_argument(void *argument, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
    (void)kind;
    const struct query_walk *walk = argument;
    if (*name) walk->visit(walk->argument, name, value ? value : "");
    return MHD_YES;
}

void http_query_each(const struct http_request *request,
                     void (*visit)(void *argument, const char *name, const char *value),
                     void *argument) {
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, visit_argument,
                              &(struct query_walk){visit, argument});
}

const char *http_header(const struct http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_query_required(struct http_request *request, const char *name) {
    const char *value = http_query(request, name);
    if (value && *value) return value;
    http_reply_error(request, MHD_HTTP_BAD_REQUEST, "the argument %s is missing", name);
    return NULL;
}

bool http_query_int(struct http_request *request, const char *name, int64_t low, int64_t high,
                    int64_t *value) {
    const char *text = http_query(request, name);
    if (!text) return true;
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (!errno && end != text && !*end && *value >= low && *value <= high) return true;
    http_reply_error(request, MHD_HTTP_BAD_REQUEST,
                     "%s must be a whole number from %" PRId64 " to %" PRId64, name, low, high);
    return false;
}

void http_reply(struct http_request *request, unsigned status, const char *content_type) {
    request->status = status;
    request->content_type = content_type;
}

void http_reply_static(struct http_request *request, const char *content_type, struct bytes body) {
    request->lasting_reply = body;
    http_reply(request, MHD_HTTP_OK, content_type);
}

void http_reply_json(struct http_request *request, unsigned status,
                     const ProtobufCMessage *message) {
    request->reply.size = 0;
    json_add_message(&request->reply, message);
    buffer_add_char(&request->reply, '\n');
    http_reply(request, status, HTTP_JSON);
}

void http_reply_error(struct http_request *request, unsigned status, const char *format, ...) {
    struct error error;
    ERROR_SET_VARIADIC(&error, format);
    Kith__HttpError body = KITH__HTTP_ERROR__INIT;
    body.error = error.text;
    http_reply_json(request, status, &body.base);
}
