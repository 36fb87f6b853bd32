/* One request and its answer, as a handler sees them. All of it lasts until the handler returns. */
#pragma once

#include "base/message.h"

struct http_request {
    const char *path;
    struct bytes body;
    /* For the handler's own use. */
    struct arena arena;
    /* The body of the answer, for http_reply(). */
    struct buffer reply;

    /* The rest is the server's. */
    struct MHD_Connection *connection;
    unsigned status;
    const char *content_type;
    struct bytes lasting_reply;
};

/* A decoded query argument, which is UTF-8 with no NUL. NULL if it is absent. */
const char *http_query(const struct http_request *request, const char *name);
/* Visits the arguments in order, repeated ones too. */
void http_query_each(const struct http_request *request,
                     void (*visit)(void *argument, const char *name, const char *value),
                     void *argument);
/* NULL if it is absent. */
const char *http_header(const struct http_request *request, const char *name);

/* These two answer 400 when they fail, so that the handler has only to return. */
const char *http_query_required(struct http_request *request, const char *name);
/* Leaves `value` as it is if the argument is absent. */
MUST_USE bool http_query_int(struct http_request *request, const char *name, int64_t low,
                             int64_t high, int64_t *value);

/* Answers with what the handler has put in request->reply. `content_type` is a literal. */
void http_reply(struct http_request *request, unsigned status, const char *content_type);
/* 200, with bytes that outlive the server. They are not copied. */
void http_reply_static(struct http_request *request, const char *content_type, struct bytes body);
void http_reply_json(struct http_request *request, unsigned status,
                     const ProtobufCMessage *message);
/* {"error": "..."} */
PRINTF_LIKE(3, 4)
void http_reply_error(struct http_request *request, unsigned status, const char *format, ...);

#define HTTP_JSON "application/json"
