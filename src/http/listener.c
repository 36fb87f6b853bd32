#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/ascii.h"

static bool parse_port(struct bytes text, int *port) {
    *port = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!ascii_is_digit(text.data[i])) return false;
        *port = *port * 10 + (text.data[i] - '0');
        if (*port > UINT16_MAX) return false;
    }
    return text.size > 0;
}

bool authority_parse(struct bytes text, struct authority *authority) {
    bool bracketed = ascii_take(&text, '[');
    size_t size = 0;
    for (; size < text.size && size + 1 < sizeof authority->host; size++) {
        char c = text.data[size];
        if (!ascii_is_alphanumeric(c) && c != '.' && c != '-' && c != (bracketed ? ':' : '_'))
            break;
        authority->host[size] = ascii_lower(c);
    }
    authority->host[size] = '\0';
    authority->port = -1;
    text = bytes_after(text, size);
    if (bracketed && !(ascii_take(&text, ']') && strchr(authority->host, ':'))) return false;
    return text.size == 0 || (ascii_take(&text, ':') && parse_port(text, &authority->port));
}

struct authority_text authority_format(const struct authority *authority) {
    struct authority_text out;
    snprintf(out.text, sizeof out.text, strchr(authority->host, ':') ? "[%s]:%d" : "%s:%d",
             authority->host, authority->port);
    return out;
}

enum host_kind host_kind_of(const char *host) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? HOST_LOOPBACK
               : v4.s_addr == INADDR_ANY                              ? HOST_ANY
                                                                      : HOST_ADDRESS;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6)      ? HOST_LOOPBACK
               : IN6_IS_ADDR_UNSPECIFIED(&v6) ? HOST_ANY
                                              : HOST_ADDRESS;
    return strcmp(host, "localhost") == 0 ? HOST_LOOPBACK : HOST_NAME;
}

bool listener_parse(const char *text, struct authority *authority, struct error *error) {
    *authority = (struct authority){0};
    if (!parse_port(bytes_of(text), &authority->port) &&
        !(authority_parse(bytes_of(text), authority) && authority->port >= 0))
        return FAIL(error, "expected HOST:PORT or a port, such as 127.0.0.1:8080");
    if (!*authority->host) *authority = (struct authority){"127.0.0.1", authority->port};
    return true;
}

static bool bind_to(struct listener *listener, const struct addrinfo *address) {
    listener->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char port[NI_MAXSERV];
    return listener->socket >= 0 &&
           setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(listener->socket, address->ai_addr, address->ai_addrlen) == 0 &&
           getsockname(listener->socket, (struct sockaddr *)&bound, &size) == 0 &&
           getnameinfo((struct sockaddr *)&bound, size, listener->bound.host,
                       sizeof listener->bound.host, port, sizeof port,
                       NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
           parse_port(bytes_of(port), &listener->bound.port);
}

bool listener_bind(struct listener *listener, const char *text, struct error *error) {
    if (!listener_parse(text, &listener->given, error)) return false;
    char port[NI_MAXSERV];
    snprintf(port, sizeof port, "%d", listener->given.port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    /* Clients that are told "localhost" all try 127.0.0.1, but not all try ::1. */
    if (strcmp(listener->given.host, "localhost") == 0) hints.ai_family = AF_INET;
    int failure = getaddrinfo(listener->given.host, port, &hints, &found);
    if (failure) return FAIL(error, "cannot listen on %s: %s", text, gai_strerror(failure));
    bool ok =
        bind_to(listener, found) || FAIL(error, "cannot listen on %s: %s", text, strerror(errno));
    freeaddrinfo(found);
    return ok;
}

bool listener_listen(const struct listener *listener, struct error *error) {
    return listen(listener->socket, SOMAXCONN) == 0 ||
           FAIL(error, "cannot listen on %s: %s", authority_format(&listener->bound).text,
                strerror(errno));
}
