#include <stdio.h>

#include "cli/ingest.h"
#include "cli/likes.h"
#include "cli/scale_guess.h"
#include "cli/scan.h"
#include "cli/stop.h"
#include "cluster/session.h"
#include "events/decoder.h"
#include "formats/reader.h"
#include "kafka/deployment.h"
#include "kafka/service.h"
#include "system/log.h"
#include "system/pool.h"

static const struct option_spec run_options[] = {
    {"dry-run", OPTION_FLAG, .help = "Show how each file is read, and store nothing"},
    {"print", OPTION_LIST, "TOPIC", .help = "Without a broker: print this output as JSON lines"},
    {0},
};

static bool describe_file(void *argument, const char *path, const struct tally *tally,
                          struct buffer *notes, struct error *error) {
    (void)error;
    tally_describe(tally, notes);
    if (tally->ratings) {
        buffer_printf(notes, "\nratings from %g to %g", tally->ratings_seen.low,
                      tally->ratings_seen.high);
        tally_rating(argument, tally->ratings_seen.low);
        tally_rating(argument, tally->ratings_seen.high);
    }
    command_print_lines(path, notes);
    return true;
}

static enum exit_code dry_run(const struct invocation *call) {
    struct tally extremes = {0};
    enum exit_code code =
        scan_files(call, &(struct scan_handlers){&extremes, .finished = describe_file});
    if (!extremes.ratings) return code;
    struct scale scale = scale_given_or_guessed(call->options, extremes.ratings_seen);
    printf("all files: the scale is %s\n", scale_format(scale).text);
    likes_check(call->options, scale, extremes.ratings_seen);
    return code;
}

static enum exit_code follow_topics(const struct invocation *call, struct workers *workers,
                                    struct serving *serving) {
    struct service_config config = {call->topology, call->options,
                                    options_text(call->options, "state"), workers,
                                    .stop = stop_on_signal()};
    if (serving) {
        config.observer = &serving->observer;
        config.address = http_address(serving->server);
    }
    struct error error;
    if (!service_run(&config, &error)) return command_failed(&error);
    log_info("stopped");
    return EXIT_OK;
}

static enum exit_code process(const struct invocation *call, struct serving *serving) {
    struct workers *workers = pool_open((size_t)options_int(call->options, "threads"));
    enum exit_code code = options_given(call->options, "brokers")
                              ? follow_topics(call, workers, serving)
                              : ingest_files(call, workers, serving);
    pool_close(workers);
    return code;
}

static enum exit_code process_and_serve(const struct invocation *call) {
    struct serving serving;
    struct error error;
    stop_on_signal();
    enum exit_code code =
        serving_open(&serving, call, &error) ? process(call, &serving) : command_failed(&error);
    serving_close(&serving);
    return code;
}

static enum exit_code run(const struct invocation *call) {
    const struct options *options = call->options;
    bool dry = options_flag(options, "dry-run"),
         on_kafka = options_given(options, "brokers") && !dry;
    if (on_kafka && call->count)
        return command_misused(call, "with --brokers, files go in through `kith send`");
    if (on_kafka && options_given(options, "print"))
        return command_misused(call, "with --brokers, `kith tail` prints an output");
    bool listens = options_given(options, "listen") && !dry;
    if (!on_kafka && !listens && !call->count)
        return command_misused(call, "name files to read, or --brokers, or --listen");
    if (dry) return dry_run(call);
    if (!options_text(options, "state")) return command_misused(call, "--state is missing");

    if ((on_kafka || listens) && options_is(options, "log-format", "text"))
        log_set_format(LOG_TIMED);
    return listens ? process_and_serve(call) : process(call, NULL);
}

const struct command run_command = {
    .name = "run",
    .usage = "--state DIR FILE...\n--state DIR [FILE...] --listen HOST:PORT\n"
             "--state DIR --brokers LIST [--prefix kith] [--scale LOW:HIGH]",
    .summary = "Process events, from files or from Kafka",
    .details = "With files, it reads them, settles and exits; - is standard input. A file that it\n"
               "has read before adds only its new part. With --brokers, it creates the missing\n"
               "topics and runs until it is stopped. With --listen, it also serves the HTTP\n"
               "API and the dashboard, and goes on doing so after the last file.",
    .options = OPTION_TABLES(state_options, run_options, pool_options, reader_options,
                             decoder_options, scale_options, kafka_options, session_options,
                             deployment_options, http_options),
    .runs_operators = true,
    .arguments_max = SIZE_MAX,
    .run = run,
};
