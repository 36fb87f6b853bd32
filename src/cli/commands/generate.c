#include <stdio.h>

#include "cli/command.h"
#include "events/event.h"
#include "synthetic/ratings.h"
#include "synthetic/web.h"

static bool print_event(void *argument, ProtobufCMessage *event) {
    struct buffer *line = argument;
    line->size = 0;
    event_add_json(line, event);
    buffer_add_char(line, '\n');
    return fwrite(line->data, 1, line->size, stdout) == line->size;
}

static enum exit_code run(const struct invocation *call) {
    bool web = strcmp(call->arguments[0], "web") == 0;
    if (!web && strcmp(call->arguments[0], "ratings") != 0)
        return command_misused(call, "'%s' is neither web nor ratings", call->arguments[0]);
    struct buffer line = {0};
    struct error error;
    bool generated =
        (web ? web_generate : ratings_generate)(call->options, print_event, &line, &error);
    buffer_free(&line);
    return generated ? EXIT_OK : command_misused(call, "%s", error.text);
}

const struct command generate_command = {
    .name = "generate",
    .usage = "web [--links N]\nratings [--ratings N]",
    .summary = "Print a synthetic crawl or synthetic ratings, as JSON lines",
    .options = OPTION_TABLES(stream_options, web_model_options, rating_model_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
