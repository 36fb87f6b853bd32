/* Addresses, and the listening socket. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct authority {
    char host[256]; /* in lower case; an IPv6 address has no brackets */
    int port;       /* -1 if none is written */
};

/* Reads HOST, HOST:PORT, [IPV6]:PORT or :PORT. Fails on anything else, a path or a user too. */
MUST_USE bool authority_parse(struct bytes text, struct authority *authority);

struct authority_text {
    char text[272];
};

struct authority_text authority_format(const struct authority *authority);

enum host_kind { HOST_NAME, HOST_LOOPBACK, HOST_ANY, HOST_ADDRESS };

/* Looks nothing up, so the only name that is loopback is "localhost". */
enum host_kind host_kind_of(const char *host);

struct listener {
    int socket;
    struct authority given, bound; /* `bound` is numeric, with the port that was drawn for 0 */
};

/* What --listen takes: HOST:PORT, or a port alone, which is on 127.0.0.1. */
MUST_USE bool listener_parse(const char *text, struct authority *authority, struct error *error);
/* Binds, but takes no connection before listener_listen(). */
MUST_USE bool listener_bind(struct listener *listener, const char *text, struct error *error);
MUST_USE bool listener_listen(const struct listener *listener, struct error *error);
