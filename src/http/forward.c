#include "http/forward.h"

#include <curl/curl.h>
#include <microhttpd.h>

#include "http/listener.h"

#define HANDED_ON_HEADER "Kith-Handed-On"

enum { CONNECT_MS = 2000, ANSWER_MS = 30000, ANSWER_BYTES_MAX = 64 << 20 };

static void add_escaped(struct buffer *url, const char *text) {
    char *escaped = curl_easy_escape(NULL, text, 0);
    INVARIANT(escaped);
    buffer_add(url, bytes_of(escaped));
    curl_free(escaped);
}

static void add_argument(void *url, const char *name, const char *value) {
    add_escaped(url, name);
    buffer_add_char(url, '=');
    add_escaped(url, value);
    buffer_add_char(url, '&');
}

static size_t take_answer(const char *data, size_t size, size_t count, void *argument) {
    struct buffer *answer = argument;
    buffer_add(answer, bytes_at(data, size * count));
    return answer->size <= ANSWER_BYTES_MAX ? size * count : 0;
}

static CURLcode fetch(CURL *client, struct http_request *request, const struct authority *peer,
                      const char *token, bool handed_on) {
    struct buffer url = {0};
    buffer_printf(&url, "http://%s%s?", authority_format(peer).text, request->path);
    http_query_each(request, add_argument, &url);
    url.size--;
    struct curl_slist *headers = handed_on ? curl_slist_append(NULL, HANDED_ON_HEADER ": 1") : NULL;
    curl_easy_setopt(client, CURLOPT_URL, buffer_text(&url));
    curl_easy_setopt(client, CURLOPT_PROXY, "");
    curl_easy_setopt(client, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(client, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    curl_easy_setopt(client, CURLOPT_TIMEOUT_MS, (long)ANSWER_MS);
    curl_easy_setopt(client, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(client, CURLOPT_WRITEDATA, &request->reply);
    if (token) {
        curl_easy_setopt(client, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(client, CURLOPT_XOAUTH2_BEARER, token);
    }
    request->reply.size = 0;
    CURLcode code = curl_easy_perform(client);
    curl_slist_free_all(headers);
    buffer_free(&url);
    return code;
}

/* NULL if the reply is one to pass back. */
static const char *fault_of(CURL *client, CURLcode code, long *status) {
    if (code != CURLE_OK) return curl_easy_strerror(code);
    const char *type = NULL;
    curl_easy_getinfo(client, CURLINFO_RESPONSE_CODE, status);
    curl_easy_getinfo(client, CURLINFO_CONTENT_TYPE, &type);
    if (*status == MHD_HTTP_UNAUTHORIZED) return "it has another token; all must share one";
    bool expected = *status == MHD_HTTP_OK || (*status >= 400 && *status < 600);
    return expected && type && strcmp(type, HTTP_JSON) == 0 ? NULL : "it is not kith";
}

static bool forward(struct http_request *request, const char *address, const char *token,
                    bool handed_on) {
    struct authority peer;
    long status = 0;
    const char *fault = "that is no HOST:PORT";
    if (authority_parse(bytes_of(address), &peer) && *peer.host && peer.port > 0) {
        CURL *client = curl_easy_init();
        INVARIANT(client);
        fault = fault_of(client, fetch(client, request, &peer, token, handed_on), &status);
        curl_easy_cleanup(client);
    }
    if (fault)
        http_reply_error(request, MHD_HTTP_BAD_GATEWAY, "no answer from the instance at %s: %s",
                         address, fault);
    else
        http_reply(request, (unsigned)status, HTTP_JSON);
    return !fault && status != MHD_HTTP_SERVICE_UNAVAILABLE;
}

bool http_forward(struct http_request *request, const char *address, const char *token) {
    return forward(request, address, token, false);
}

bool http_hand_on(struct http_request *request, const char *address, const char *token) {
    return forward(request, address, token, true);
}

bool http_was_handed_on(const struct http_request *request) {
    return http_header(request, HANDED_ON_HEADER) != NULL;
}
