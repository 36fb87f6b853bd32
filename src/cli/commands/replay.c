#include <inttypes.h>
#include <stdio.h>

#include "cli/remote.h"
#include "kafka/follower.h"
#include "kafka/producer.h"
#include "system/clock.h"
#include "system/log.h"
#include "json/parse_message.h"

static const struct option_spec replay_options[] = {
    {"reason", OPTION_TEXT, "TEXT", "", .help = "Only records whose reason holds this text"},
    {"since", OPTION_REAL, "HOURS", .help = "Only records rejected in the last so many hours",
     .high = 1e6},
    {"raw", OPTION_FLAG, .help = "Print the records, one a line, to be mended and sent"},
    {0},
};

struct replay {
    const struct invocation *call;
    struct producer producer;
    int64_t since_ms;
    uint64_t replayed, left;
    bool ok;
    struct error error;
};

static void replay_one(struct replay *replay, const Kith__Rejected *rejected) {
    const struct topic *input =
        rejected->line ? NULL : topology_find(replay->call->topology, rejected->source);
    bool raw = options_flag(replay->call->options, "raw");
    struct bytes value = bytes_of_field(rejected->value);
    if (value.size != rejected->value_size || (!raw && (!input || input->kind != TOPIC_INPUT))) {
        replay->left++;
        return;
    }
    replay->replayed++;
    if (raw) {
        fwrite(value.data, 1, value.size, stdout);
        putchar('\n');
        return;
    }
    /* With its first timestamp, so that an untimed event does not overrule newer ones. */
    struct outgoing record = {input, .key = bytes_of_field(rejected->record_key),
                              .value = rejected->tombstone ? TOMBSTONE : value};
    replay->producer.time_ms = rejected->time_ms;
    replay->ok = producer_send(&replay->producer, &record, NULL, &replay->error);
}

static bool on_record(void *argument, const struct delivery *record) {
    struct replay *replay = argument;
    struct arena arena = {0};
    const Kith__Rejected *rejected =
        json_or_wire_to_message(&arena, &kith__rejected__descriptor, record->value);
    if (rejected && record->time_ms >= replay->since_ms &&
        strstr(rejected->reason, options_text(replay->call->options, "reason")))
        replay_one(replay, rejected);
    arena_free(&arena);
    return replay->ok;
}

static enum exit_code replay_all(const struct invocation *call, struct deployment *deployment) {
    struct replay replay = {.call = call, .ok = true};
    if (options_given(call->options, "since"))
        replay.since_ms = clock_wall_ms() - (int64_t)(options_real(call->options, "since") * 3.6e6);
    struct places from = {0};
    places_add(&from, admin_find_topic(&deployment->topics, &rejected_topic));
    bool ok = producer_open(&replay.producer, deployment->kafka, NULL, &replay.error) &&
              kafka_read_to_end(deployment->kafka, from.all.items, from.all.count, on_record,
                                &replay, &replay.error) &&
              replay.ok && producer_flush(&replay.producer, &replay.error);
    producer_close(&replay.producer);
    VEC_FREE(&from.all);
    if (!ok) return command_failed(&replay.error);
    log_info("replayed %" PRIu64 " records", replay.replayed);
    if (replay.left)
        log_warning("left out %" PRIu64 " that came from files, or were too large to keep whole",
                    replay.left);
    return EXIT_OK;
}

static enum exit_code run(const struct invocation *call) {
    return command_on_kafka(call, replay_all);
}

const struct command replay_command = {
    .name = "replay",
    .usage = "--brokers LIST [--reason TEXT] [--since HOURS]",
    .summary = "Put rejected records back on their input topics",
    .details = "Use it after a change of options, such as a field mapping, has made them readable.",
    .options = OPTION_TABLES(replay_options, kafka_options),
    .run = run,
};
