/* The page may talk only to its own origin, so a server without the API passes its questions on. */
#include "dashboard/contents.h"
#include "http/forward.h"
#include "http/server.h"

static const char *const drill_downs[] = {"/v1/recommend", "/v1/closest-users", "/v1/directories"};

static void relay(void *argument, struct http_request *request) {
    struct board *board = argument;
    monitor_enter(&board->monitor);
    const Kith__InstanceTable *table = message_unpack(
        &request->arena, &kith__instance_table__descriptor, buffer_bytes(&board->instances));
    monitor_leave(&board->monitor);
    bool tried = false;
    for (size_t i = 0; i < table->n_instances; i++) {
        const char *address = table->instances[i]->address;
        tried |= *address != '\0';
        if (*address && http_forward(request, address, board->token)) return;
    }
    if (!tried) http_reply_error(request, 503, "no instance was started with --listen");
}

void board_relay_api(struct board *board, struct http_server *server) {
    board->token = http_token(server);
    for (size_t i = 0; i < COUNT_OF(drill_downs); i++)
        http_add_route(server,
                       (struct http_route){"GET", drill_downs[i], relay, .argument = board});
}
