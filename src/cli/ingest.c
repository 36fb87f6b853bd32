#include "cli/ingest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "cli/feed.h"
#include "cli/meter.h"
#include "cli/scale_guess.h"
#include "cli/stop.h"
#include "cli/topic_lines.h"
#include "embedded/bus.h"
#include "formats/reader.h"
#include "system/clock.h"
#include "system/log.h"
#include "json/writer.h"

enum { PIPE_COMMIT_MS = 100, FILE_COMMIT_MS = 2000 };

struct ingest {
    const struct invocation *call;
    struct embedded *bus;
    struct meter meter;
    VEC(const struct topic *) outputs;
    bool prints_rejected;
    struct buffer line;
    FILE *rejected_file;
    uint64_t rejected_count;
    /* Set when the run can go no further, as opposed to one file being at fault. */
    enum exit_code halted;
};

/* One file or pipe being read. */
struct input {
    const char *path;
    bool is_pipe;
    struct note_name bookmark_note;
    int64_t default_time_ms;
};

static const char *rejected_path(const struct ingest *ingest) {
    return ingest->bus->engine.tables->folder.rejected_path;
}

static void keep_rejected(struct ingest *ingest, struct bytes wire) {
    struct arena arena = {0};
    const Kith__Rejected *rejected = message_unpack(&arena, &kith__rejected__descriptor, wire);
    meter_clear(&ingest->meter);
    tally_log_rejection(ingest->rejected_count++, rejected->source, rejected->line,
                        rejected->reason);
    ingest->line.size = 0;
    json_add_message(&ingest->line, &rejected->base);
    if (!ingest->rejected_file) ingest->rejected_file = fopen(rejected_path(ingest), "ae");
    if (ingest->rejected_file) fprintf(ingest->rejected_file, "%s\n", buffer_text(&ingest->line));
    arena_free(&arena);
}

static void on_output(void *argument, const struct outgoing *record) {
    struct ingest *ingest = argument;
    if (record->topic == &rejected_topic) keep_rejected(ingest, record->value);
    if (record->topic != &rejected_topic || ingest->prints_rejected)
        topic_print_line(record->topic, record->key, record->value);
}

static bool commit(struct ingest *ingest, bool (*how)(struct embedded *, struct error *),
                   struct error *error) {
    ingest->bus->engine.now_ms = clock_wall_ms();
    if (!how(ingest->bus, error)) return false;
    fflush(stdout);
    if (ingest->rejected_count && (!ingest->rejected_file || fflush(ingest->rejected_file) != 0))
        return FAIL(error, "cannot write %s: %s", rejected_path(ingest), strerror(errno));
    return true;
}

static struct input input_at(const char *path, const struct options *options) {
    struct stat status;
    struct input input = {.path = path};
    input.is_pipe = !strcmp(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) &&
                                           !S_ISDIR(status.st_mode));
    char *whole_path = realpath(path, NULL);
    snprintf(input.bookmark_note.text, sizeof input.bookmark_note.text, "file/%016" PRIx64,
             hash_bytes(bytes_of(whole_path ? whole_path : path), 0));
    free(whole_path);
    input.default_time_ms = reader_default_time_ms(path, options, clock_wall_ms());
    return input;
}

static struct bookmark load_bookmark(struct tables *tables, const struct input *input) {
    struct bytes note = tables_note(tables, input->bookmark_note.text, &tables->arena);
    if (input->is_pipe || note.size != sizeof(struct bookmark)) return (struct bookmark){0};
    return (struct bookmark){load_be64(note.data), load_be64(note.data + 8)};
}

static void put_bookmark(struct tables *tables, const struct input *input,
                         struct bookmark bookmark) {
    char note[sizeof bookmark];
    store_be64(note, bookmark.records);
    store_be64(note + 8, bookmark.hash);
    if (!input->is_pipe)
        tables_put_note(tables, input->bookmark_note.text, bytes_at(note, sizeof note));
}

/* A pipe that keeps up is live: its deferred work is done as it goes, and not at the end. */
static bool take_batch(struct ingest *ingest, const struct input *input,
                       const struct feed_batch *batch, struct error *error) {
    struct embedded *bus = ingest->bus;
    if (batch->tally.ratings && !scale_guess_widen(bus, batch->tally.ratings_seen, error))
        return false;
    int64_t time_ms =
        input->is_pipe ? reader_default_time_ms(input->path, ingest->call->options, clock_wall_ms())
                       : input->default_time_ms;
    VEC_EACH (item, &batch->items) {
        struct record record = {
            .value = item->value, .time_ms = time_ms, .file = input->path, .line = item->line};
        if (item->input)
            embedded_add(bus, item->input, record);
        else
            embedded_reject(bus, &record, item->reason);
    }
    put_bookmark(bus->engine.tables, input, batch->bookmark);
    bus->engine.now_ms = clock_wall_ms();
    bus->engine.catching_up = !input->is_pipe || batch->items.count > BACKFILL_RECORDS;
    embedded_drain(bus);
    bool worked = false;
    while (!bus->engine.catching_up && clock_wall_ms() < bus->engine.now_ms + PIPE_COMMIT_MS &&
           engine_work(&bus->engine))
        worked = true;
    return (!worked && batch->items.count == 0) || commit(ingest, embedded_commit, error);
}

static bool ingest_input(struct ingest *ingest, struct input input, struct error *error) {
    struct embedded *bus = ingest->bus;
    const struct options *options = ingest->call->options;
    struct feed_config config = {input.path, ingest->call->topology, options_copy(options),
                                 load_bookmark(bus->engine.tables, &input),
                                 engine_batch_bytes(options)};
    if (scale_is_guessed(bus)) options_unset(&config.options, "scale");
    /* A file resumes after any kind of end, but what a pipe gave exists nowhere else. */
    const atomic_bool *stop = input.is_pipe ? stop_on_signal() : &(atomic_bool){false};
    uint64_t rejected_before = ingest->rejected_count, records = 0;
    struct feed *feed = feed_open(config);
    const struct feed_batch *batch;
    ingest->meter = meter_start();
    for (bool ending = false; !ending;) {
        ending = *stop;
        bool has_work = !bus->engine.catching_up && engine_backlog(&bus->engine);
        batch = feed_take(feed, !input.is_pipe ? FILE_COMMIT_MS : has_work ? 0 : PIPE_COMMIT_MS);
        ending |= batch->last;
        records += batch->items.count;
        if (input.is_pipe && batch->tally.ratings && !options_text(options, "scale"))
            ingest->halted = command_misused(
                ingest->call, "ratings from a pipe need --scale LOW:HIGH, such as --scale 1:5");
        else if (!take_batch(ingest, &input, batch, error))
            ingest->halted = command_failed(error);
        ending |= ingest->halted != EXIT_OK;
        meter_show(&ingest->meter, tally_events(&batch->tally), batch->done, batch->total);
    }
    meter_clear(&ingest->meter);
    struct tally tally = batch->tally;
    tally.rejected = ingest->rejected_count - rejected_before;
    bool read = feed_close(feed, error);
    if (ingest->halted) return true;
    ingest->line.size = 0;
    tally_describe(&tally, &ingest->line);
    if (read || records) log_info("%s: %s", input.path, buffer_text(&ingest->line));
    if (read && records && tally.rejected >= records && !config.resume.records)
        return FAIL(error, "%s: every record was rejected", input.path);
    return read;
}

static enum exit_code ingest_all(struct ingest *ingest) {
    const struct invocation *call = ingest->call;
    double started_s = clock_steady_s();
    struct error error;
    if (!scale_guess_check(ingest->bus, &error)) return command_failed(&error);
    enum exit_code code = EXIT_OK;
    for (size_t i = 0; i < call->count && !ingest->halted; i++)
        if (!ingest_input(ingest, input_at(call->arguments[i], call->options), &error))
            code = command_failed(&error);
    if (ingest->halted) return ingest->halted;
    if (code != EXIT_OK && ingest->bus->position == 0) return code;

    if (scale_is_guessed(ingest->bus))
        log_info("the scale is taken to be %s; --scale sets another",
                 options_text(call->options, "scale"));
    if (!commit(ingest, embedded_settle, &error)) return command_failed(&error);
    if (ingest->rejected_count)
        log_warning("%" PRIu64 " rejected, and kept in %s", ingest->rejected_count,
                    rejected_path(ingest));
    log_info("settled in %.2f s", clock_steady_s() - started_s);
    return code;
}

static bool choose_outputs(struct ingest *ingest, struct error *error) {
    size_t count;
    char *const *names = options_list(ingest->call->options, "print", &count);
    for (size_t i = 0; i < count; i++) {
        const struct topic *topic = topic_named_by_user(ingest->call, names[i], error);
        if (!topic) return false;
        if (!topic_is_output(topic)) return FAIL(error, "%s is not an output", names[i]);
        ingest->prints_rejected |= topic == &rejected_topic;
        VEC_PUSH(&ingest->outputs, topic);
    }
    VEC_PUSH(&ingest->outputs, &rejected_topic);
    VEC_PUSH(&ingest->outputs, NULL);
    return true;
}

enum exit_code ingest_files(const struct invocation *call, struct workers *workers) {
    struct ingest ingest = {.call = call};
    struct error error;
    enum exit_code code;
    if (!choose_outputs(&ingest, &error)) {
        code = command_misused(call, "--print: %s", error.text);
    } else {
        struct embedded_config config = {.topology = call->topology,
                                         .options = call->options,
                                         .folder = options_text(call->options, "state"),
                                         .workers = workers,
                                         .outputs = ingest.outputs.items,
                                         .on_output = on_output,
                                         .argument = &ingest};
        if (command_files_exist(call, &error)) ingest.bus = embedded_open(&config, &error);
        code = ingest.bus ? ingest_all(&ingest) : command_failed(&error);
    }
    embedded_close(ingest.bus);
    if (ingest.rejected_file) fclose(ingest.rejected_file);
    VEC_FREE(&ingest.outputs);
    buffer_free(&ingest.line);
    return code;
}
