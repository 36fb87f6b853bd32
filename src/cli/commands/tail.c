#include <stdio.h>

#include "cli/remote.h"
#include "cli/stop.h"
#include "cli/topic_lines.h"
#include "kafka/follower.h"

static const struct option_spec tail_options[] = {
    {"follow", OPTION_FLAG, .help = "Go on printing new records until stopped", .letter = 'f'},
    {"new", OPTION_FLAG, .help = "Follow, and leave out the records that are there already"},
    {0},
};

static bool print_record(void *argument, const struct delivery *record) {
    (void)argument;
    topic_print_line(record->place.topic, record->key, record->value);
    return !ferror(stdout);
}

static bool follow(struct kafka *kafka, const struct places *from, struct error *error) {
    const atomic_bool *stop = stop_on_signal();
    struct follower follower = follower_open(kafka);
    bool ok = true;
    VEC_EACH (place, &from->all) ok = ok && follower_add(&follower, *place, error);
    while (ok && !*stop && !ferror(stdout)) {
        struct delivery delivery;
        ok = follower_poll(&follower, 100, &delivery, error);
        if (delivery.kind == DELIVERED_RECORD)
            print_record(NULL, &delivery);
        else
            fflush(stdout);
    }
    follower_close(&follower);
    return ok;
}

static bool print_topic(const struct options *options, struct kafka *kafka, struct places *from,
                        struct error *error) {
    struct place *places = from->all.items;
    if (options_flag(options, "new"))
        return admin_find_edges(kafka, EDGE_END, places, from->all.count, error) &&
               follow(kafka, from, error);
    if (options_flag(options, "follow")) return follow(kafka, from, error);
    return kafka_read_to_end(kafka, places, from->all.count, print_record, NULL, error);
}

static enum exit_code tail(const struct invocation *call, struct deployment *deployment) {
    struct error error;
    const struct topic *topic = topic_named_by_user(call, call->arguments[0], &error);
    if (!topic) return command_misused(call, "%s", error.text);
    const struct remote_topic *remote = admin_find_topic(&deployment->topics, topic);
    struct places from = {0};
    places_add(&from, remote);
    bool ok = remote->partitions
                  ? print_topic(call->options, deployment->kafka, &from, &error)
                  : FAIL(&error, "there is no topic %s; `kith run --brokers` creates it",
                         remote->name.text);
    VEC_FREE(&from.all);
    return ok ? EXIT_OK : command_failed(&error);
}

static enum exit_code run(const struct invocation *call) {
    return command_on_kafka(call, tail);
}

const struct command tail_command = {
    .name = "tail",
    .usage = "--brokers LIST [--follow] TOPIC",
    .summary = "Print a topic as JSON lines",
    .details = "It prints the committed records from the oldest to the present end. TOPIC is an\n"
               "input or output, such as locality or kith.locality.",
    .options = OPTION_TABLES(kafka_options, tail_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
