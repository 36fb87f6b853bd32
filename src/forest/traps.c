#include "forest/traps.h"

#include <inttypes.h>

#include "base/limits.h"
#include "forest/directory.h"
#include "url/rules.h"

/* Whether the last of `count` segments completes a repetition. A lone segment needs one more
 * repeat than a run does, since dates such as /01/01/01/ are ordinary. */
static bool ends_in_repetition(const struct bytes *segments, size_t count) {
    size_t occurrences = 1;
    for (size_t period = 1; period < count; period++) {
        size_t matched = 0;
        while (matched + period < count &&
               bytes_equal(segments[count - 1 - matched], segments[count - 1 - matched - period]))
            matched++;
        occurrences += matched > 0;
        if (matched >= (TRAP_REPEATS - 1) * period + (period == 1)) return true;
    }
    return occurrences >= TRAP_OCCURRENCES;
}

unsigned traps_by_path(struct bytes directory) {
    struct bytes segments[DIRECTORY_DEPTH_MAX];
    size_t depth = 0;
    for (size_t start = 1, at = 1; at < directory.size && depth < COUNT_OF(segments); at++) {
        if (directory.data[at] != '/') continue;
        segments[depth++] = bytes_at(directory.data + start, at - start);
        start = at + 1;
    }
    bool repeats = depth > TRAP_REPEATS && ends_in_repetition(segments, depth);
    for (size_t above = 1; repeats && above < depth; above++)
        repeats = !ends_in_repetition(segments, above);
    return (unsigned)repeats << KITH__ALERT__KIND__REPEATING_SEGMENTS |
           (unsigned)(depth == TRAP_DEPTH) << KITH__ALERT__KIND__RUNAWAY_DEPTH;
}

static int64_t static_urls(const struct counts *counts) {
    return counts->values[level_urls(0, VARIANT_STATIC)];
}

static int64_t query_urls(const struct counts *counts) {
    return counts->values[level_urls(0, VARIANT_ALL)] - static_urls(counts);
}

unsigned traps_by_size(const struct counts *counts) {
    int64_t entries = static_urls(counts) + counts->values[DIRECTORY_SUBDIRECTORIES];
    return (unsigned)(entries >= TRAP_ENTRIES) << KITH__ALERT__KIND__DIRECTORY_EXPLOSION |
           (unsigned)(query_urls(counts) >= TRAP_QUERIES) << KITH__ALERT__KIND__QUERY_EXPLOSION;
}

static char *take_text(struct arena *arena, struct buffer *text) {
    char *copy = arena_text(arena, buffer_bytes(text));
    buffer_free(text);
    return copy;
}

Kith__Alert *trap_alert(struct arena *arena, Kith__Alert__Kind kind, struct bytes directory,
                        const struct counts *counts) {
    struct buffer reason = {0};
    if (kind == KITH__ALERT__KIND__REPEATING_SEGMENTS)
        buffer_printf(&reason, "the path repeats itself");
    else if (kind == KITH__ALERT__KIND__RUNAWAY_DEPTH)
        buffer_printf(&reason, "the path is %d directories deep", TRAP_DEPTH);
    else if (kind == KITH__ALERT__KIND__DIRECTORY_EXPLOSION)
        buffer_printf(&reason, "it holds %" PRId64 " static URLs and %" PRId64 " subdirectories",
                      static_urls(counts), counts->values[DIRECTORY_SUBDIRECTORIES]);
    else
        buffer_printf(&reason, "it holds %" PRId64 " URLs with a query", query_urls(counts));

    Kith__Alert *alert = ARENA_ARRAY(arena, Kith__Alert, 1);
    kith__alert__init(alert);
    alert->kind = kind;
    alert->directory = arena_text(arena, directory);
    alert->reason = take_text(arena, &reason);
    alert->sample_urls = ARENA_ARRAY(arena, char *, TRAP_SAMPLES);
    return alert;
}

void trap_add_sample(struct arena *arena, Kith__Alert *alert, struct bytes directory,
                     struct bytes rest) {
    bool needs_query = alert->kind == KITH__ALERT__KIND__QUERY_EXPLOSION;
    if (alert->n_sample_urls == TRAP_SAMPLES || (needs_query && !path_has_query(rest))) return;
    struct buffer path = {0};
    buffer_add(&path, directory);
    buffer_add(&path, rest);
    alert->sample_urls[alert->n_sample_urls++] = take_text(arena, &path);
}

void trap_set_host(struct arena *arena, Kith__Alert *alert, struct bytes host) {
    alert->host = arena_text(arena, host);
    for (size_t i = 0; i < alert->n_sample_urls; i++) {
        struct buffer url = {0};
        url_add_text(&url, host, bytes_of(alert->sample_urls[i]));
        alert->sample_urls[i] = take_text(arena, &url);
    }
}
