/* Has another kith server answer a GET request. */
#pragma once

#include "http/request.h"

/* Asks `address`, which is HOST:PORT, and answers with its reply. It goes through no proxy and
 * follows no redirect, so `token`, which may be NULL, reaches that address alone. Returns false,
 * having answered 502 or 503, if another address might do better. */
bool http_forward(struct http_request *request, const char *address, const char *token);

/* The same for a server that has found out that the answer is not its own. Such a request is never
 * handed on again, so it cannot go round in circles. */
bool http_hand_on(struct http_request *request, const char *address, const char *token);
bool http_was_handed_on(const struct http_request *request);
