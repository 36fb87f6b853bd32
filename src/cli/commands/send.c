#include "cli/remote.h"
#include "cli/scan.h"
#include "events/decoder.h"
#include "formats/reader.h"
#include "kafka/producer.h"
#include "url/url.h"

struct sender {
    struct deployment *deployment;
    struct producer producer;
    struct buffer key, value;
};

/* Events that may tie in time share a key, and so a partition, which keeps their order. */
static void add_key(struct buffer *key, const ProtobufCMessage *event) {
    if (event->descriptor == crawl_topic.message) {
        const Kith__CrawlEvent *crawl = (const Kith__CrawlEvent *)event;
        url_add_order_key(key, bytes_of(*crawl->url ? crawl->url : crawl->source));
    } else if (event->descriptor == ratings_topic.message) {
        buffer_add(key, bytes_of(((const Kith__RatingEvent *)event)->user));
    } else if (event->descriptor == requests_topic.message) {
        buffer_add(key, bytes_of(((const Kith__Request *)event)->user));
    }
}

static bool send_event(void *argument, ProtobufCMessage *event, struct error *error) {
    struct sender *sender = argument;
    sender->key.size = sender->value.size = 0;
    add_key(&sender->key, event);
    message_pack(&sender->value, event);
    struct outgoing record = {
        .topic = topology_input_for(sender->deployment->topology, event->descriptor),
        .key = buffer_bytes(&sender->key),
        .value = buffer_bytes(&sender->value)};
    return deployment_need_topic(sender->deployment, record.topic, error) &&
           producer_send(&sender->producer, &record, NULL, error);
}

static bool send_rejected(void *argument, const struct record *record, const char *reason,
                          struct error *error) {
    struct sender *sender = argument;
    struct task task = {0};
    task_reject(&task, record, "%s", reason);
    bool sent = deployment_need_topic(sender->deployment, &rejected_topic, error) &&
                producer_send(&sender->producer, task.staged.items, NULL, error);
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
    struct sender sender = {.deployment = deployment};
    struct scan_handlers handlers = {&sender, send_event, send_rejected, finish_file};
    struct error error;
    enum exit_code code = producer_open(&sender.producer, deployment->kafka, NULL, &error)
                              ? scan_files(call, &handlers)
                              : command_failed(&error);
    producer_close(&sender.producer);
    buffer_free(&sender.key);
    buffer_free(&sender.value);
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
