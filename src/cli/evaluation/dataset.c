#include "cli/evaluation/dataset.h"

#include <inttypes.h>
#include <math.h>

#include "base/sort.h"
#include "formats/reader.h"
#include "proto/events.pb-c.h"
#include "system/clock.h"
#include "system/log.h"

static char *own_id(struct dataset *dataset, const char *id) {
    return names_text(&dataset->ids, names_add(&dataset->ids, bytes_of(id)));
}

void dataset_add(struct dataset *dataset, struct observation event) {
    event.user = own_id(dataset, event.user);
    event.item = own_id(dataset, event.item);
    if (!isnan(event.rating)) tally_rating(&dataset->tally, event.rating);
    VEC_PUSH(&dataset->events, event);
}

struct loading {
    struct dataset *dataset;
    const char *path;
    int64_t default_time_ms;
};

static bool on_event(void *argument, ProtobufCMessage *message, uint64_t line) {
    (void)line;
    const struct loading *loading = argument;
    const Kith__RatingEvent *event = (const Kith__RatingEvent *)message;
    if (message->descriptor != &kith__rating_event__descriptor || *event->title) return true;
    dataset_add(loading->dataset,
                (struct observation){event->user, event->item,
                                     event->value_case ? event->rating : NAN,
                                     event->time_case ? event->time_ms : loading->default_time_ms,
                                     event->deleted, event->hidden});
    return true;
}

static void on_rejected(void *argument, struct bytes raw, const char *reason, uint64_t line) {
    (void)raw;
    const struct loading *loading = argument;
    tally_log_rejection(loading->dataset->tally.rejected++, loading->path, line, reason);
}

bool dataset_read(struct dataset *dataset, const char *path, const struct options *options,
                  struct error *error) {
    struct loading loading = {dataset, path,
                              reader_default_time_ms(path, options, clock_wall_ms())};
    struct event_sink sink = {&loading, .event = on_event, .rejected = on_rejected};
    struct buffer notes = {0};
    bool ok = read_events(path, options, &sink, &notes, error);
    tally_log_notes(path, &notes);
    buffer_free(&notes);
    if (dataset->tally.rejected)
        log_warning("%s: %" PRIu64 " rejected, and left out", path, dataset->tally.rejected);
    if (ok && !dataset->tally.ratings) ok = FAIL(error, "it has no ratings");
    return ok || FAIL_WITHIN(error, "%s", path);
}

void dataset_sort_by_time(struct dataset *dataset) {
    size_t count = dataset->events.count;
    keyed_list order = {0};
    for (size_t k = 0; k < count; k++) {
        uint64_t since_earliest = (uint64_t)dataset->events.items[k].time_ms - (uint64_t)INT64_MIN;
        VEC_PUSH(&order, (struct keyed){since_earliest, k});
    }
    keyed_sort(&order);
    struct observation *sorted = NEW_ARRAY(struct observation, count);
    for (size_t k = 0; k < count; k++) sorted[k] = dataset->events.items[order.items[k].value];
    free(dataset->events.items);
    dataset->events.items = sorted;
    dataset->events.capacity = count;
    VEC_FREE(&order);
}

void dataset_free(struct dataset *dataset) {
    names_free(&dataset->ids);
    VEC_FREE(&dataset->events);
}
