/* Who may ask. Any web page can make a browser call a server on loopback, directly or under a name
 * that the page's owner points there; the Origin and Host headers give both away. */
#pragma once

#include "base/options.h"
#include "http/listener.h"
#include "http/request.h"

struct guard {
    char *token; /* NULL for none */
    bool on_loopback;
    VEC(struct authority) own_names, allowed_names;
};

/* Fails if the listener is open to other machines and there is no token. */
MUST_USE bool guard_open(struct guard *guard, const struct options *options,
                         const struct listener *listener, const struct authority *advertised,
                         struct error *error);
void guard_close(struct guard *guard);

/* If the request is refused, it has been answered. */
MUST_USE bool guard_admits(const struct guard *guard, struct http_request *request,
                           bool needs_token);
