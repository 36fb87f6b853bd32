#include "http/guard.h"

#include <errno.h>
#include <microhttpd.h>
#include <openssl/crypto.h>
#include <stdio.h>

#include "base/ascii.h"

enum { TOKEN_BYTES_MIN = 16, TOKEN_BYTES_MAX = 1024 };

static bool take_token(struct guard *guard, struct bytes token, const char *source,
                       struct error *error) {
    bool visible = true;
    token = ascii_trim(token);
    for (size_t i = 0; i < token.size; i++) visible &= token.data[i] > ' ' && token.data[i] <= '~';
    if (!visible || token.size < TOKEN_BYTES_MIN || token.size > TOKEN_BYTES_MAX)
        return FAIL(error,
                    "%s: a token is %d to %d ASCII characters with no spaces; "
                    "`openssl rand -hex 24` makes one",
                    source, TOKEN_BYTES_MIN, TOKEN_BYTES_MAX);
    guard->token = memory_text(token);
    return true;
}

static bool read_token(struct guard *guard, const char *path, struct error *error) {
    if (!path) {
        const char *token = getenv("KITH_TOKEN");
        return !token || !*token || take_token(guard, bytes_of(token), "KITH_TOKEN", error);
    }
    FILE *file = fopen(path, "re");
    if (!file) return FAIL(error, "--token-file: %s", strerror(errno));
    char text[2 * TOKEN_BYTES_MAX];
    struct bytes token = {text, fread(text, 1, sizeof text, file)};
    fclose(file);
    struct bytes byte_order_mark = bytes_of("\xef\xbb\xbf");
    if (bytes_start_with(token, byte_order_mark)) token = bytes_after(token, byte_order_mark.size);
    return take_token(guard, token, path, error);
}

bool guard_open(struct guard *guard, const struct options *options, const struct listener *listener,
                const struct authority *advertised, struct error *error) {
    guard->on_loopback = host_kind_of(listener->bound.host) == HOST_LOOPBACK;
    VEC_PUSH(&guard->own_names, listener->given);
    VEC_PUSH(&guard->own_names, *advertised);
    size_t count;
    char *const *names = options_list(options, "allow-host", &count);
    for (size_t i = 0; i < count; i++) {
        for (struct bytes rest = bytes_of(names[i]); rest.size;) {
            struct authority name;
            if (!authority_parse(ascii_trim(ascii_take_until(&rest, ',')), &name) || !*name.host)
                return FAIL(error, "--allow-host takes names, such as kith.example.org");
            VEC_PUSH(&guard->allowed_names, name);
        }
    }
    if (!read_token(guard, options_text(options, "token-file"), error)) return false;
    return guard->on_loopback || guard->token ||
           FAIL(error,
                "other machines can reach %s, so it needs a token: "
                "give --token-file FILE, or set KITH_TOKEN",
                listener->given.host);
}

void guard_close(struct guard *guard) {
    free(guard->token);
    VEC_FREE(&guard->own_names);
    VEC_FREE(&guard->allowed_names);
}

static bool is_among(const char *host, const struct authority *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(host, names[i].host) == 0) return true;
    return false;
}

/* The port is not compared, as tunnels and containers map it. */
static bool host_is_ours(const struct guard *guard, const char *header) {
    struct authority asked;
    if (!authority_parse(bytes_of(header), &asked)) return false;
    enum host_kind kind = host_kind_of(asked.host);
    return kind == HOST_LOOPBACK || (kind != HOST_NAME && !guard->on_loopback) ||
           is_among(asked.host, guard->own_names.items, guard->own_names.count) ||
           is_among(asked.host, guard->allowed_names.items, guard->allowed_names.count);
}

/* Our own page, or the same behind a proxy that rewrites Host. Another port is another site. */
static bool origin_is_ours(const struct guard *guard, const char *header, const char *host) {
    struct bytes origin = bytes_of(header);
    struct authority from;
    if (!ascii_is_among(ascii_take_until(&origin, ':'), "http https") ||
        !ascii_take(&origin, '/') || !ascii_take(&origin, '/') || !authority_parse(origin, &from))
        return false;
    if (host && ascii_is(origin, host)) return true;
    VEC_EACH (name, &guard->allowed_names)
        if (name->port == from.port && strcmp(name->host, from.host) == 0) return true;
    return false;
}

static bool is_token(const struct guard *guard, struct bytes given) {
    return given.size == strlen(guard->token) &&
           CRYPTO_memcmp(given.data, guard->token, given.size) == 0;
}

/* Programs send it as a bearer token. A browser asks for it, as the password of any user. */
static bool has_token(const struct guard *guard, const struct http_request *request) {
    const char *header = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header) return false;
    struct bytes credentials = bytes_of(header);
    if (ascii_is(ascii_take_until(&credentials, ' '), "bearer"))
        return is_token(guard, ascii_trim(credentials));
    char *password = NULL;
    MHD_free(MHD_basic_auth_get_username_password(request->connection, &password));
    bool matches = password && is_token(guard, bytes_of(password));
    MHD_free(password);
    return matches;
}

bool guard_admits(const struct guard *guard, struct http_request *request, bool needs_token) {
    const char *host = http_header(request, MHD_HTTP_HEADER_HOST);
    const char *origin = http_header(request, MHD_HTTP_HEADER_ORIGIN);
    /* Only HTTP/1.0 gets here with no Host: a load balancer's probe, and never a browser. */
    if (host && !host_is_ours(guard, host))
        http_reply_error(request, MHD_HTTP_FORBIDDEN,
                         "the Host header does not name this server; --allow-host adds a name");
    else if (origin && !origin_is_ours(guard, origin, host))
        http_reply_error(request, MHD_HTTP_FORBIDDEN, "pages of other sites may not call kith");
    else if (needs_token && guard->token && !has_token(guard, request))
        http_reply_error(request, MHD_HTTP_UNAUTHORIZED,
                         "send the token as \"Authorization: Bearer TOKEN\", or as the password");
    return request->status == 0;
}
