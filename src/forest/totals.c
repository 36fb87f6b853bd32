#include "forest/totals.h"

#include <time.h>

#include "forest/report.h"
#include "forest/topics.h"
#include "proto/forest.pb-c.h"

/* The first byte of a row's key. A window's goes on with its start. */
enum { ROW_COUNTS = 'c', ROW_MINUTE = 'm', ROW_HOUR = 'h' };

struct loading {
    struct state *state;
    struct totals *totals;
    struct arena arena;
};

static bool take_row(void *argument, struct bytes key, struct bytes value) {
    struct loading *loading = argument;
    struct totals *totals = loading->totals;
    const Kith__Totals *row =
        state_unpack(loading->state, &kith__totals__descriptor, value, &loading->arena);
    if (!row) return false;
    struct bytes counts = bytes_of_field(row->counts);
    counts_take(&totals->counts, &counts);
    windows_add(key.data[0] == ROW_HOUR ? &totals->hours : &totals->minutes,
                bytes_of_field(row->activity));
    return true;
}

static void mark_stored(struct windows *windows) {
    windows_trim(windows, SIZE_MAX);
    VEC_EACH (window, &windows->all) {
        window->changed = false;
        window->stored = true;
    }
}

struct totals *totals_load(struct state *state) {
    struct loading loading = {.state = state, .totals = NEW(struct totals)};
    loading.totals->minutes.length_ms = MINUTE_MS;
    loading.totals->hours.length_ms = HOUR_MS;
    state_scan(state, &totals_table, 0, bytes_of(""), take_row, &loading);
    arena_free(&loading.arena);
    mark_stored(&loading.totals->minutes);
    mark_stored(&loading.totals->hours);
    return loading.totals;
}

void totals_free(struct totals *totals) {
    windows_free(&totals->minutes);
    windows_free(&totals->hours);
    free(totals);
}

static void put_counts(const struct counts *counts, struct task *task, struct arena *arena) {
    struct buffer packed = {0};
    counts_pack(counts, &packed);
    Kith__Totals row = KITH__TOTALS__INIT;
    row.counts = bytes_to_field(buffer_bytes(&packed));
    task_put(task, &totals_table, bytes_at(&(char){ROW_COUNTS}, 1), &row.base);
    buffer_free(&packed);
    if (task_wants(task, &locality_topic))
        task_put(task, &locality_topic, bytes_of("total"), &report_total(arena, counts)->base);
}

static void put_window(const struct window *window, int64_t length_ms, bool expired,
                       struct task *task, struct arena *arena) {
    char key[9] = {length_ms == HOUR_MS ? ROW_HOUR : ROW_MINUTE};
    store_be64(key + 1, (uint64_t)window->start_ms);
    struct buffer packed = {0};
    window_pack(window, &packed);
    Kith__Totals row = KITH__TOTALS__INIT;
    row.activity = bytes_to_field(buffer_bytes(&packed));
    task_put(task, &totals_table, bytes_at(key, sizeof key), expired ? NULL : &row.base);
    buffer_free(&packed);

    char name[64];
    struct tm start;
    gmtime_r(&(time_t){window->start_ms / 1000}, &start);
    size_t size = strftime(name, sizeof name,
                           length_ms == HOUR_MS ? "hour/%FT%H:%MZ" : "minute/%FT%H:%MZ", &start);
    Kith__Locality record = KITH__LOCALITY__INIT;
    report_activity(arena, &record, window, 1, length_ms);
    task_put(task, &locality_topic, bytes_at(name, size), expired ? NULL : &record.base);
}

static void put_windows(struct windows *windows, size_t kept, struct task *task,
                        struct arena *arena) {
    size_t count = windows->all.count;
    if (count > kept) windows_trim(windows, kept);
    for (size_t i = 0; i < count; i++) {
        struct window *window = &windows->all.items[i];
        if (i < kept ? window->changed : window->stored)
            put_window(window, windows->length_ms, i >= kept, task, arena);
        window->changed = false;
        window->stored = true;
    }
}

void totals_put(struct totals *totals, struct task *task) {
    struct arena arena = {0};
    if (totals->counts_changed) put_counts(&totals->counts, task, &arena);
    totals->counts_changed = false;
    put_windows(&totals->minutes, TOTAL_MINUTES_KEPT, task, &arena);
    put_windows(&totals->hours, TOTAL_HOURS_KEPT, task, &arena);
    arena_free(&arena);
}

void totals_send(struct task *task, struct counts *counts, struct windows *minutes) {
    if (!counts->words_in_use && !(minutes && minutes->all.count)) return;
    struct buffer packed = {0};
    counts_pack(counts, &packed);
    counts_clear(counts);
    size_t counts_size = packed.size;
    if (minutes) {
        /* Older ones could not be in any hour that is kept. */
        windows_trim(minutes, (size_t)60 * TOTAL_HOURS_KEPT);
        windows_pack(minutes, &packed);
        windows_clear(minutes);
    }
    Kith__Totals change = KITH__TOTALS__INIT;
    change.counts = bytes_to_field(bytes_at(packed.data, counts_size));
    change.activity = bytes_to_field(bytes_after(buffer_bytes(&packed), counts_size));
    task_send(task, &totals_topic, 0, &change.base);
    buffer_free(&packed);
}
