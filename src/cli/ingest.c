#include "cli/ingest.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "cli/feed.h"
#include "cli/likes.h"
#include "cli/meter.h"
#include "cli/rejected_file.h"
#include "cli/scale_guess.h"
#include "cli/stop.h"
#include "cli/topic_lines.h"
#include "embedded/bus.h"
#include "events/topics.h"
#include "formats/reader.h"
#include "system/clock.h"
#include "system/log.h"

enum { PIPE_COMMIT_MS = 100, FILE_COMMIT_MS = 2000 };

struct ingest {
    const struct invocation *call;
    struct embedded *bus;
    struct meter meter;
    VEC(const struct topic *) outputs, printed;
    struct rejected_file rejected;
    /* Set when the run can go no further, as opposed to one file being at fault. */
    enum exit_code halted;

    /* NULL without --listen. */
    struct serving *serving;
    struct postbox *postbox;
    const atomic_bool *stop;
    int64_t worked_ms;
};

/* One file or pipe being read. */
struct input {
    const char *path;
    bool is_pipe;
    struct note_name bookmark_note;
    int64_t default_time_ms;
};

static void on_output(void *argument, const struct outgoing *record) {
    struct ingest *ingest = argument;
    if (record->topic == &rejected_topic) {
        meter_clear(&ingest->meter);
        rejected_file_add(&ingest->rejected, record->value);
    }
    if (topics_include(ingest->printed.items, record->topic))
        topic_print_line(record->topic, record->key, record->value);
}

static bool commit(struct ingest *ingest, bool (*how)(struct embedded *, struct error *),
                   struct error *error) {
    ingest->bus->engine.now_ms = clock_wall_ms();
    if (!how(ingest->bus, error)) return false;
    fflush(stdout);
    return rejected_file_flush(&ingest->rejected, error);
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

static bool widen_scale(struct ingest *ingest, struct tally read, const struct posting *postings,
                        struct error *error) {
    for (const struct posting *posting = postings; posting; posting = posting->next) {
        if (!posting->ratings) continue;
        tally_rating(&read, posting->ratings_seen.low);
        tally_rating(&read, posting->ratings_seen.high);
    }
    return !read.ratings || scale_guess_widen(ingest->bus, read.ratings_seen, error);
}

/* Queues either the batch's requests that wait for it to settle, or all else. */
static size_t add_items(struct ingest *ingest, const struct input *input,
                        const struct feed_batch *batch, bool waiting) {
    int64_t time_ms =
        input->is_pipe ? reader_default_time_ms(input->path, ingest->call->options, clock_wall_ms())
                       : input->default_time_ms;
    size_t count = 0;
    VEC_EACH (item, &batch->items) {
        if (waiting != (item->input == &requests_topic && !input->is_pipe)) continue;
        struct record record = {
            .value = item->value, .time_ms = time_ms, .file = input->path, .line = item->line};
        if (item->input)
            embedded_add(ingest->bus, item->input, record);
        else
            embedded_reject(ingest->bus, &record, item->reason);
        count++;
    }
    return count;
}

/* A file's requests are answered from settled weights, as `kith recommend` would answer them. */
static bool add_batch(struct ingest *ingest, const struct input *input,
                      const struct feed_batch *batch, struct error *error) {
    if (add_items(ingest, input, batch, false) < batch->items.count) {
        ingest->bus->engine.catching_up = true;
        if (!commit(ingest, embedded_settle, error)) return false;
        add_items(ingest, input, batch, true);
    }
    put_bookmark(ingest->bus->engine.tables, input, batch->bookmark);
    return true;
}

/* Returns how many records it has queued. */
static size_t add_postings(struct ingest *ingest, const struct posting *postings) {
    size_t count = 0;
    struct record record = {.time_ms = clock_wall_ms(), .file = "POST /v1/events"};
    for (const struct posting *posting = postings; posting; posting = posting->next) {
        VEC_EACH (event, &posting->events) {
            record.value = event->value;
            embedded_add(ingest->bus, event->input, record);
        }
        count += posting->events.count;
    }
    return count;
}

/* Deferred work gives way to posted events, but never for longer than a commit's interval. */
static bool work_a_while(struct ingest *ingest, bool holds_postings) {
    struct engine *engine = &ingest->bus->engine;
    bool worked = false;
    for (int64_t now_ms; (now_ms = clock_wall_ms()) < engine->now_ms + PIPE_COMMIT_MS;) {
        bool awaited = holds_postings || (ingest->postbox && !postbox_is_empty(ingest->postbox));
        if ((awaited && now_ms < ingest->worked_ms + PIPE_COMMIT_MS) || !engine_work(engine)) break;
        ingest->worked_ms = clock_wall_ms();
        worked = true;
    }
    return worked;
}

/* Input that keeps up is live: its deferred work is done as it goes, and not at the end. */
static bool process(struct ingest *ingest, const struct input *input,
                    const struct feed_batch *batch, const struct posting *postings,
                    struct error *error) {
    struct engine *engine = &ingest->bus->engine;
    if (!widen_scale(ingest, batch ? batch->tally : (struct tally){0}, postings, error))
        return false;
    if (batch && !add_batch(ingest, input, batch, error)) return false;
    size_t count = (batch ? batch->items.count : 0) + add_postings(ingest, postings);
    engine->now_ms = clock_wall_ms();
    engine->can_replay = batch && !input->is_pipe && !ingest->serving;
    engine->catching_up = (batch && !input->is_pipe) || count > BACKFILL_RECORDS;
    embedded_drain(ingest->bus);
    bool worked = !engine->catching_up && work_a_while(ingest, postings != NULL);
    if (worked || count) return commit(ingest, embedded_commit, error);
    engine_report(engine);
    return true;
}

/* Commits a batch, if there is one, with the events that have been posted meanwhile. */
static bool take_step(struct ingest *ingest, const struct input *input,
                      const struct feed_batch *batch, struct error *error) {
    struct posting *postings = ingest->postbox ? postbox_take(ingest->postbox) : NULL;
    bool committed = process(ingest, input, batch, postings, error);
    if (postings) postbox_finish(ingest->postbox, postings, committed ? NULL : error);
    return committed;
}

static int patience_ms(const struct engine *engine) {
    return !engine->catching_up && engine_backlog(engine) ? 0 : PIPE_COMMIT_MS;
}

static void set_loading(struct ingest *ingest, bool loading) {
    if (!ingest->serving) return;
    api_set_loading(ingest->serving->api, loading);
    engine_report(&ingest->bus->engine);
}

static bool ingest_input(struct ingest *ingest, struct input input, struct error *error) {
    struct embedded *bus = ingest->bus;
    const struct options *options = ingest->call->options;
    struct feed_config config = {input.path, ingest->call->topology, options_copy(options),
                                 load_bookmark(bus->engine.tables, &input)};
    if (scale_is_guessed(bus)) options_unset(&config.options, "scale");
    static const atomic_bool never;
    /* A file resumes after any kind of end, but what a pipe gave exists nowhere else. */
    const atomic_bool *stop = ingest->stop    ? ingest->stop
                              : input.is_pipe ? stop_on_signal()
                                              : &never;
    uint64_t rejected_before = ingest->rejected.count, records = 0;
    struct feed *feed = feed_open(config);
    if (ingest->postbox) postbox_set_bell(ingest->postbox, feed_hurry, feed);
    set_loading(ingest, !input.is_pipe);
    const struct feed_batch *batch;
    ingest->meter = meter_start();
    for (bool ending = false; !ending;) {
        ending = *stop;
        batch = feed_take(feed, input.is_pipe ? patience_ms(&bus->engine) : FILE_COMMIT_MS,
                          budget_batch_bytes(&bus->engine));
        ending |= batch->last;
        records += batch->items.count;
        if (input.is_pipe && batch->tally.ratings && !options_text(options, "scale"))
            ingest->halted = command_misused(
                ingest->call, "ratings from a pipe need --scale LOW:HIGH, such as --scale 1:5");
        else if (!take_step(ingest, &input, batch, error))
            ingest->halted = command_failed(error);
        ending |= ingest->halted != EXIT_OK;
        meter_show(&ingest->meter, tally_events(&batch->tally), batch->done, batch->total);
    }
    meter_clear(&ingest->meter);
    if (ingest->postbox) postbox_set_bell(ingest->postbox, NULL, NULL);
    if (!batch->last && !input.is_pipe && !ingest->halted)
        log_warning("%s: stopped before its end; the next run reads the rest", input.path);
    struct tally tally = batch->tally;
    tally.rejected = ingest->rejected.count - rejected_before;
    bool read = feed_close(feed, error);
    if (ingest->halted) return true;
    struct buffer summary = {0};
    tally_describe(&tally, &summary);
    if (read || records) log_info("%s: %s", input.path, buffer_text(&summary));
    buffer_free(&summary);
    double share = options_real(options, "max-rejected");
    bool mostly_bad = records >= JUDGED_RECORDS_MIN
                          ? (double)tally.rejected > share * (double)records
                          : records && tally.rejected >= records && !config.resume.records;
    if (!read || !mostly_bad || share == 1) return read;
    /* So that a second try fails too, and a mended command reads them again. */
    put_bookmark(bus->engine.tables, &input, config.resume);
    if (commit(ingest, embedded_commit, error))
        error_set(
            error,
            "%s: %s record was rejected; mend the file or the options, or give --max-rejected 1",
            input.path, tally.rejected >= records ? "every" : "nearly every");
    return false;
}

static bool serve_until_stopped(struct ingest *ingest, struct error *error) {
    struct engine *engine = &ingest->bus->engine;
    /* With no input so far, this stores the settings. */
    if (!commit(ingest, embedded_commit, error)) return false;
    uint64_t loaded_to = ingest->bus->position;
    engine->catching_up = false;
    for (bool loading = true; !*ingest->stop;) {
        /* Posted events may keep it from ever settling. */
        if (loading && (!engine_backlog(engine) || ingest->bus->position > loaded_to)) {
            set_loading(ingest, loading = false);
            log_info("ready, and serving until stopped");
        }
        postbox_wait(ingest->postbox, patience_ms(engine));
        if (!take_step(ingest, NULL, NULL, error)) return false;
    }
    serving_stop(ingest->serving);
    if (engine_backlog(engine))
        log_info("settling before it stops; a second signal ends it at once");
    return true;
}

static enum exit_code ingest_all(struct ingest *ingest) {
    const struct invocation *call = ingest->call;
    double started_s = clock_steady_s();
    struct error error;
    ingest->rejected.path = ingest->bus->engine.tables->folder.rejected_path;
    if (!scale_guess_check(ingest->bus, &error)) return command_failed(&error);
    enum exit_code code = EXIT_OK;
    set_loading(ingest, true);
    for (size_t i = 0; i < call->count && !ingest->halted; i++) {
        if (ingest->stop && *ingest->stop) break;
        if (!ingest_input(ingest, input_at(call->arguments[i], call->options), &error))
            code = command_failed(&error);
    }
    if (ingest->halted) return ingest->halted;
    if (code != EXIT_OK && ingest->bus->position == 0) return code;

    if (scale_is_guessed(ingest->bus))
        log_info("the scale is taken to be %s; --scale sets another",
                 options_text(call->options, "scale"));
    if (options_text(call->options, "scale")) likes_check_state(&ingest->bus->engine.tables->state);
    if (ingest->serving && code == EXIT_OK) {
        if (!serve_until_stopped(ingest, &error)) return command_failed(&error);
        started_s = clock_steady_s();
    }
    if (!commit(ingest, embedded_settle, &error)) return command_failed(&error);
    if (ingest->rejected.count)
        log_warning("%" PRIu64 " rejected, and kept in %s", ingest->rejected.count,
                    ingest->rejected.path);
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
        VEC_PUSH(&ingest->printed, topic);
        VEC_PUSH(&ingest->outputs, topic);
    }
    for (size_t i = 0; ingest->serving && board_topics[i]; i++)
        VEC_PUSH(&ingest->outputs, board_topics[i]);
    VEC_PUSH(&ingest->outputs, &rejected_topic);
    VEC_PUSH(&ingest->outputs, NULL);
    VEC_PUSH(&ingest->printed, NULL);
    return true;
}

enum exit_code ingest_files(const struct invocation *call, struct workers *workers,
                            struct serving *serving) {
    struct ingest ingest = {.call = call, .serving = serving};
    if (serving) {
        ingest.postbox = api_postbox(serving->api);
        ingest.stop = stop_on_signal();
    }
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
                                         .argument = &ingest,
                                         .observer = serving ? &serving->observer : NULL};
        if (command_files_exist(call, &error)) ingest.bus = embedded_open(&config, &error);
        code = ingest.bus ? ingest_all(&ingest) : command_failed(&error);
    }
    embedded_close(ingest.bus);
    rejected_file_close(&ingest.rejected);
    VEC_FREE(&ingest.outputs);
    VEC_FREE(&ingest.printed);
    return code;
}
