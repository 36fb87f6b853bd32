#include "cli/feed.h"

#include <inttypes.h>

#include "base/hash.h"
#include "formats/reader.h"
#include "system/log.h"
#include "system/monitor.h"

/* Batches start small, so that the operators have work early, and double from there. */
enum { FIRST_BATCH_BYTES = 2 << 20 };

struct feed {
    struct feed_config config;
    pthread_t thread;
    struct monitor monitor;
    /* The monitor guards these four. */
    struct feed_batch filling;
    size_t full_bytes;
    bool hurried, abandoned;

    struct feed_batch taken;

    /* The reader's, until the last batch. */
    struct bookmark read;
    bool differs, ok;
    struct buffer packed, notes;
    struct error error;
};

/* Returns whether to go on. */
static bool add(struct feed *feed, struct feed_item item, const ProtobufCMessage *event) {
    struct bookmark resume = feed->config.resume;
    feed->read = (struct bookmark){feed->read.records + 1,
                                   hash_bytes(item.value, feed->read.hash + (event == NULL))};
    if (feed->read.records <= resume.records) {
        feed->differs = feed->read.records == resume.records && feed->read.hash != resume.hash;
        return !feed->differs;
    }
    if (feed->differs) return false;

    struct feed_batch *batch = &feed->filling;
    monitor_enter(&feed->monitor);
    while (batch->bytes >= feed->full_bytes) monitor_wait(&feed->monitor);
    /* The topology may be gone by now. */
    if (feed->abandoned) {
        monitor_leave(&feed->monitor);
        return false;
    }
    item.value = arena_copy(&batch->arena, item.value);
    if (event) {
        item.input = topology_input_for(feed->config.topology, event->descriptor);
        INVARIANT(item.input);
        tally_event(&batch->tally, event);
    } else {
        item.reason = arena_text(&batch->arena, bytes_of(item.reason));
        batch->bytes += strlen(item.reason);
        batch->tally.rejected++;
    }
    VEC_PUSH(&batch->items, item);
    batch->bookmark = feed->read;
    batch->bytes += item.value.size + sizeof(struct record);
    if (batch->bytes >= feed->full_bytes) monitor_wake(&feed->monitor);
    monitor_leave(&feed->monitor);
    return true;
}

static bool on_event(void *argument, ProtobufCMessage *event, uint64_t line) {
    struct feed *feed = argument;
    feed->packed.size = 0;
    message_pack(&feed->packed, event);
    return add(feed, (struct feed_item){NULL, buffer_bytes(&feed->packed), .line = line}, event);
}

static void on_rejected(void *feed, struct bytes raw, const char *reason, uint64_t line) {
    add(feed, (struct feed_item){NULL, raw, reason, line}, NULL);
}

static void on_progress(void *argument, uint64_t done, uint64_t total) {
    struct feed *feed = argument;
    monitor_enter(&feed->monitor);
    feed->filling.done = done;
    feed->filling.total = total;
    monitor_leave(&feed->monitor);
}

static void read_once(struct feed *feed) {
    struct event_sink sink = {
        .argument = feed, .event = on_event, .rejected = on_rejected, .progress = on_progress};
    feed->read = (struct bookmark){0};
    feed->differs = false;
    feed->notes.size = 0;
    feed->ok =
        read_events(feed->config.path, &feed->config.options, &sink, &feed->notes, &feed->error);
}

static void *read_file(void *argument) {
    struct feed *feed = argument;
    read_once(feed);
    if (feed->differs || feed->read.records < feed->config.resume.records) {
        log_warning("%s has changed since an earlier run read it, and is read anew; the events "
                    "that it had then stand, "
                    "unless newer ones replace them",
                    feed->config.path);
        feed->config.resume = (struct bookmark){0};
        read_once(feed);
    }
    monitor_enter(&feed->monitor);
    feed->filling.last = true;
    monitor_wake(&feed->monitor);
    monitor_leave(&feed->monitor);
    return NULL;
}

struct feed *feed_open(struct feed_config config) {
    struct feed *feed = NEW(struct feed);
    feed->config = config;
    feed->full_bytes = FIRST_BATCH_BYTES;
    feed->filling.bookmark = config.resume;
    monitor_init(&feed->monitor);
    feed->thread = thread_start(read_file, feed);
    return feed;
}

const struct feed_batch *feed_take(struct feed *feed, int wait_ms, size_t next_bytes_max) {
    struct timespec deadline = monitor_deadline(wait_ms);
    struct feed_batch spare = feed->taken;
    arena_reset(&spare.arena);
    monitor_enter(&feed->monitor);
    while (!feed->filling.last && feed->filling.bytes < feed->full_bytes && !feed->hurried &&
           monitor_wait_until(&feed->monitor, deadline)) {
    }
    feed->hurried = false;
    feed->taken = feed->filling;
    feed->filling.arena = spare.arena;
    feed->filling.items = spare.items;
    feed->filling.items.count = feed->filling.bytes = 0;
    feed->full_bytes =
        2 * feed->full_bytes < next_bytes_max ? 2 * feed->full_bytes : next_bytes_max;
    monitor_wake(&feed->monitor);
    monitor_leave(&feed->monitor);
    return &feed->taken;
}

void feed_hurry(void *argument) {
    struct feed *feed = argument;
    monitor_enter(&feed->monitor);
    feed->hurried = true;
    monitor_wake(&feed->monitor);
    monitor_leave(&feed->monitor);
}

static void free_batch(struct feed_batch *batch) {
    arena_free(&batch->arena);
    VEC_FREE(&batch->items);
}

bool feed_close(struct feed *feed, struct error *error) {
    if (!feed->taken.last) {
        monitor_enter(&feed->monitor);
        feed->abandoned = true;
        monitor_leave(&feed->monitor);
        pthread_detach(feed->thread);
        return true;
    }
    pthread_join(feed->thread, NULL);
    tally_log_notes(feed->config.path, &feed->notes);
    if (feed->config.resume.records)
        log_info("%s: passed over %" PRIu64 " records that an earlier run has read",
                 feed->config.path, feed->config.resume.records);
    bool ok = feed->ok || FAIL(error, "%s: %s", feed->config.path, feed->error.text);
    free_batch(&feed->filling);
    free_batch(&feed->taken);
    buffer_free(&feed->packed);
    buffer_free(&feed->notes);
    options_free(&feed->config.options);
    free(feed);
    return ok;
}
