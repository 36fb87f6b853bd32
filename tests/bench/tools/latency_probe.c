/* Sends a file's events at a steady rate, with markers among them, and times each marker until a
 * committed output shows it. A marker's time runs from when it was due, so a sender that is held up
 * cannot hide a delay. Prints "started", and in the end a line of JSON. */
#include <math.h>
#include <stdio.h>

#include "formats/reader.h"
#include "kafka/producer.h"
#include "markers.h"
#include "system/clock.h"
#include "tool.h"
#include "url/url.h"

static const struct option_spec probe_options[] = {
    {"markers", OPTION_CHOICE, "pages|ratings", "pages", .help = "What the markers are"},
    {"output", OPTION_TEXT, "TOPIC", "locality", .help = "Where they show, without the prefix"},
    {"rate", OPTION_REAL, "N", "1", "Links or ratings of the file per second", .low = 1,
     .high = 1e9},
    {"marker-rate", OPTION_REAL, "N", "100", "Markers per second", .low = 1, .high = 1e5},
    {"seconds", OPTION_REAL, "S", "10", "How long to send, if the file lasts", .high = 3600},
    {"patience", OPTION_REAL, "S", "120", "How long to wait for answers after that", .high = 3600},
    {0},
};

enum { OUTPUTS_PER_TURN_MAX = 1000 };

struct scheduled {
    double due_s;
    struct bytes key, value;
};

struct probe {
    struct tool *tool;
    const struct marker_kind *kind;
    struct markers markers;
    struct producer producer;
    struct follower follower;

    /* The load is packed beforehand, so that sending it costs little. */
    VEC(struct scheduled) load;
    struct arena load_arena;
    struct buffer key;
    double rate, load_s, seconds;

    double started_s, lateness_s;
    size_t markers_due, markers_sent;
    VEC(double) latencies_s;
};

/* The keys are those of `kith send`. */
static struct scheduled pack(struct probe *probe, const ProtobufCMessage *message) {
    const union event *event = (const union event *)message;
    probe->key.size = 0;
    if (message->descriptor == crawl_topic.message)
        url_add_order_key(&probe->key,
                          bytes_of(*event->crawl.url ? event->crawl.url : event->crawl.source));
    else
        buffer_add(&probe->key, bytes_of(event->rating.user));
    char *key = arena_text(&probe->load_arena, buffer_bytes(&probe->key));
    return (struct scheduled){probe->load_s, bytes_at(key, probe->key.size),
                              message_pack_in(&probe->load_arena, message)};
}

static bool schedule(void *argument, ProtobufCMessage *message, uint64_t line) {
    (void)line;
    struct probe *probe = argument;
    if (message->descriptor != probe->kind->input->message) return true;
    VEC_PUSH(&probe->load, pack(probe, message));
    const Kith__Outlinks *outlinks =
        message->descriptor == crawl_topic.message ? ((Kith__CrawlEvent *)message)->outlinks : NULL;
    probe->load_s += (outlinks ? (double)outlinks->n_links : 1) / probe->rate;
    return probe->load_s < probe->seconds;
}

static void pass_over(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    (void)argument, (void)raw, (void)reason, (void)line;
}

static bool read_load(struct probe *probe, const char *path) {
    struct buffer notes = {0};
    options_add(&probe->tool->options, reader_options);
    bool ok = read_events(path, &probe->tool->options,
                          &(struct event_sink){probe, schedule, .rejected = pass_over}, &notes,
                          &probe->tool->error);
    buffer_free(&notes);
    probe->seconds = fmin(probe->seconds, probe->load_s);
    return ok;
}

static bool take_output(void *argument, const struct delivery *record) {
    struct probe *probe = argument;
    size_t answered = 0;
    struct subject *subject = probe->kind->read(&probe->markers, record, &answered);
    for (; subject && subject->answered < answered; subject->answered++) {
        INVARIANT(subject->answered < subject->due_s.count); /* else a page was counted twice */
        double due_s = probe->started_s + subject->due_s.items[subject->answered];
        VEC_PUSH(&probe->latencies_s, clock_steady_s() - due_s);
    }
    arena_reset(&probe->markers.arena);
    return true;
}

static bool follow_output(struct probe *probe, const struct topic *output) {
    struct tool *tool = probe->tool;
    struct places places = {0};
    bool ok = tool_find_places(tool, output, &places) &&
              kafka_read_to_end(&tool->kafka, places.all.items, places.all.count, take_output,
                                probe, &tool->error);
    VEC_EACH (place, &places.all) ok = ok && follower_add(&probe->follower, *place, &tool->error);
    VEC_FREE(&places.all);
    return ok;
}

static bool read_outputs(struct probe *probe) {
    for (int count = 0; count < OUTPUTS_PER_TURN_MAX; count++) {
        struct delivery delivery;
        if (!follower_poll(&probe->follower, count ? 0 : 2, &delivery, &probe->tool->error))
            return false;
        if (delivery.kind == DELIVERED_NOTHING) break;
        if (delivery.kind == DELIVERED_RECORD) take_output(probe, &delivery);
    }
    return true;
}

static bool send_one(struct probe *probe, struct scheduled event) {
    struct outgoing record = {.topic = probe->kind->input, .key = event.key, .value = event.value};
    return producer_send(&probe->producer, &record, NULL, &probe->tool->error);
}

static bool send_markers(struct probe *probe, double now_s) {
    double step_s = 1 / options_real(&probe->tool->options, "marker-rate");
    for (double due_s;
         (due_s = (double)probe->markers_due * step_s) < fmin(now_s, probe->seconds);) {
        probe->markers_due++;
        union event event;
        struct subject *subject = probe->kind->make(&probe->markers, &event);
        if (!subject) continue;
        VEC_PUSH(&subject->due_s, due_s);
        probe->markers_sent++;
        if (!send_one(probe, pack(probe, &event.base))) return false;
        arena_reset(&probe->markers.arena);
    }
    return true;
}

static bool measure(struct probe *probe) {
    puts("started");
    fflush(stdout);
    probe->started_s = clock_steady_s();
    double deadline_s = probe->seconds + options_real(&probe->tool->options, "patience");
    for (size_t next = 0;;) {
        double now_s = clock_steady_s() - probe->started_s;
        if (next < probe->load.count)
            probe->lateness_s = fmax(probe->lateness_s, now_s - probe->load.items[next].due_s);
        for (; next < probe->load.count && probe->load.items[next].due_s <= now_s; next++)
            if (!send_one(probe, probe->load.items[next])) return false;
        if (!send_markers(probe, now_s) || !read_outputs(probe)) return false;
        rd_kafka_poll(probe->producer.handle, 0);
        bool answered = now_s > probe->seconds && probe->latencies_s.count == probe->markers_sent;
        if (answered || now_s > deadline_s)
            return producer_flush(&probe->producer, &probe->tool->error);
    }
}

static void print_result(const struct probe *probe) {
    printf("{\"seconds\": %g, \"sender_lateness_s\": %g, \"markers\": %zu, \"latencies_s\": [",
           probe->seconds, probe->lateness_s, probe->markers_sent);
    for (size_t i = 0; i < probe->latencies_s.count; i++)
        printf("%s%.4f", i ? ", " : "", probe->latencies_s.items[i]);
    puts("]}");
}

static void close_probe(struct probe *probe) {
    follower_close(&probe->follower);
    producer_close(&probe->producer);
    VEC_EACH (subject, &probe->markers.subjects) {
        VEC_FREE(&subject->due_s);
        free(subject->best_item);
        free(subject->rated_item);
    }
    VEC_FREE(&probe->markers.subjects);
    names_free(&probe->markers.names);
    arena_free(&probe->markers.arena);
    VEC_FREE(&probe->load);
    arena_free(&probe->load_arena);
    buffer_free(&probe->key);
    VEC_FREE(&probe->latencies_s);
}

static bool run(struct tool *tool) {
    const struct options *options = &tool->options;
    struct topic output = {.name = options_text(options, "output")};
    struct probe probe = {.tool = tool,
                          .kind = options_is(options, "markers", "pages") ? &page_markers
                                                                          : &rating_markers,
                          .markers.run_id = clock_wall_ms(),
                          .follower = follower_open(&tool->kafka),
                          .rate = options_real(options, "rate"),
                          .seconds = options_real(options, "seconds")};
    bool ok = (!tool->count || read_load(&probe, tool->arguments[0])) &&
              producer_open(&probe.producer, &tool->kafka, NULL, &tool->error) &&
              follow_output(&probe, &output) && measure(&probe);
    if (ok) print_result(&probe);
    close_probe(&probe);
    return ok;
}

int main(int argc, char **argv) {
    return tool_main(argc, argv, probe_options, run);
}
