#include <unistd.h>

#include "cli/remote.h"
#include "cli/stop.h"
#include "dashboard/watch.h"
#include "http/server.h"
#include "system/log.h"

static enum exit_code serve(const struct invocation *call, struct http_server *server) {
    const atomic_bool *stop = stop_on_signal();
    struct board *board = board_open();
    board_serve(board, server, false);
    board_relay_api(board, server);
    struct watch *watch = watch_start(board, call->topology, call->options, false);
    struct error error;
    bool started = http_start(server, &error);
    while (started && !*stop) usleep(100 * 1000);
    http_close(server);
    watch_stop(watch);
    board_close(board);
    return started ? EXIT_OK : command_failed(&error);
}

/* Later outages are waited out, but a mistake in --brokers should end the command. */
static enum exit_code check_connection(const struct invocation *call,
                                       struct deployment *deployment) {
    if (!deployment->settings)
        log_warning("no instance has run with the prefix %s yet",
                    options_text(call->options, "prefix"));
    return EXIT_OK;
}

static enum exit_code run(const struct invocation *call) {
    if (options_is(call->options, "log-format", "text")) log_set_format(LOG_TIMED);
    enum exit_code code = command_on_kafka(call, check_connection);
    if (code != EXIT_OK) return code;
    struct error error;
    struct http_server *server = http_open(call->options, &error);
    return server ? serve(call, server) : command_failed(&error);
}

const struct command dashboard_command = {
    .name = "dashboard",
    .usage = "--brokers LIST [--listen HOST:PORT]",
    .summary = "Serve a live web page of the output topics",
    .details = "It needs no state directory, shows all instances together, and runs until it is\n"
               "stopped. Without a broker, `kith run --listen` serves the same page.",
    .options = OPTION_TABLES(kafka_options, http_unadvertised_options),
    .run = run,
};
