#include "cli/scan.h"

#include "cli/meter.h"
#include "events/event.h"
#include "formats/reader.h"
#include "system/clock.h"

/* Stands for the clock at each event, which is what the rows of a pipe take. */
#define TIME_OF_READING INT64_MIN

struct scan {
    const struct scan_handlers *handlers;

    const char *path;
    int64_t default_time_ms;
    struct tally tally;
    struct meter meter;
    bool halted;
    struct error error;
};

static bool on_event(void *argument, ProtobufCMessage *event, uint64_t line) {
    (void)line;
    struct scan *scan = argument;
    if (scan->halted) return false;
    tally_event(&scan->tally, event);
    if (!scan->handlers->event) return true;
    event_default_time(event, scan->default_time_ms == TIME_OF_READING ? clock_wall_ms()
                                                                       : scan->default_time_ms);
    scan->halted = !scan->handlers->event(scan->handlers->argument, event, &scan->error);
    return !scan->halted;
}

static void on_rejected(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    struct scan *scan = argument;
    meter_clear(&scan->meter);
    tally_log_rejection(scan->tally.rejected++, scan->path, line, reason);
    struct record record = {.value = raw, .file = scan->path, .line = line};
    if (scan->handlers->rejected && !scan->halted)
        scan->halted =
            !scan->handlers->rejected(scan->handlers->argument, &record, reason, &scan->error);
}

static void on_progress(void *argument, uint64_t done, uint64_t total) {
    struct scan *scan = argument;
    meter_show(&scan->meter, tally_events(&scan->tally), done, total);
}

enum exit_code scan_files(const struct invocation *call, const struct scan_handlers *handlers) {
    enum exit_code code = EXIT_OK;
    struct buffer notes = {0};
    bool halted = false;
    for (size_t i = 0; i < call->count && !halted; i++) {
        const char *path = call->arguments[i];
        struct scan scan = {handlers, path,
                            reader_default_time_ms(path, call->options, TIME_OF_READING),
                            .meter = meter_start()};
        struct event_sink sink = {
            .argument = &scan, .event = on_event, .rejected = on_rejected, .progress = on_progress};
        struct error error;
        notes.size = 0;
        bool read = read_events(path, call->options, &sink, &notes, &error);
        meter_clear(&scan.meter);
        bool gave_any = read || tally_events(&scan.tally) || scan.tally.rejected;
        halted = scan.halted || (gave_any && !handlers->finished(handlers->argument, path,
                                                                 &scan.tally, &notes, &scan.error));
        if (!gave_any) tally_log_notes(path, &notes);
        if (halted) code = command_failed(&scan.error);
        if (read) continue;
        error_prefix(&error, "%s", path);
        code = command_failed(&error);
    }
    buffer_free(&notes);
    return code;
}
