#include "cli/remote.h"
#include "cli/scan.h"
#include "events/decoder.h"
#include "formats/reader.h"
#include "kafka/sender.h"

static bool send_event(void *sender, ProtobufCMessage *event, struct error *error) {
    return sender_send_event(sender, event, error);
}

static bool send_rejected(void *argument, const struct record *record, const char *reason,
                          struct error *error) {
    struct sender *sender = argument;
    struct task task = {0};
    task_reject(&task, record, "%s", reason);
    bool sent = sender_send(sender, task.staged.items, error);
    VEC_FREE(&task.staged);
    arena_free(&task.arena);
    return sent;
}

static bool finish_file(void *argument, const char *path, const struct tally *tally,
                        struct buffer *notes, struct error *error) {
    struct sender *sender = argument;
    if (!producer_flush(&sender->producer, error)) return false;
    buffer_printf(notes, "sent ");
    tally_describe(tally, notes);
    tally_log_notes(path, notes);
    return true;
}

static enum exit_code send_files(const struct invocation *call, struct deployment *deployment) {
    struct sender sender;
    struct scan_handlers handlers = {&sender, send_event, send_rejected, finish_file};
    struct error error;
    enum exit_code code = sender_open(&sender, deployment, &error) ? scan_files(call, &handlers)
                                                                   : command_failed(&error);
    sender_close(&sender);
    return code;
}

static enum exit_code run(const struct invocation *call) {
    struct error error;
    return command_files_exist(call, &error) ? command_on_kafka(call, send_files)
                                             : command_failed(&error);
}

const struct command send_command = {
    .name = "send",
    .usage = "--brokers LIST FILE...",
    .summary = "Write the events in files to the input topics",
    .details =
        "It reads what `kith run` reads; - is standard input. Records that it cannot use go\n"
        "to the rejected topic. It ends once Kafka has acknowledged everything.",
    .options = OPTION_TABLES(kafka_options, reader_options, decoder_options, scale_options),
    .arguments_min = 1,
    .arguments_max = SIZE_MAX,
    .run = run,
};
