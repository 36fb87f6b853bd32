#include "cli/serving.h"

bool serving_open(struct serving *serving, const struct invocation *call, struct error *error) {
    *serving = (struct serving){.server = http_open(call->options, error)};
    if (!serving->server) return false;
    serving->api = api_open(serving->server, call->topology, call->options);
    serving->observer = *api_observer(serving->api);
    return http_start(serving->server, error);
}

void serving_stop(struct serving *serving) {
    if (serving->api) api_stop(serving->api);
    http_close(serving->server);
    serving->server = NULL;
}

void serving_close(struct serving *serving) {
    serving_stop(serving);
    if (serving->api) api_close(serving->api);
}
