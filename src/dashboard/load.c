/* Without a broker there are no topics to read back, so the records are made again from the state.
 */
#include <stdio.h>

#include "dashboard/contents.h"
#include "forest/reader.h"
#include "forest/report.h"
#include "forest/tally.h"
#include "forest/topics.h"
#include "inspect/inspect.h"
#include "recommender/tables.h"

struct loading {
    struct board *board;
    struct state *state;
    struct map host_by_hash; /* names, in `names` */
    uint32_t directory_levels;
    struct arena names, scratch;
    struct buffer key;
    struct counts counts;
};

static void take_locality(struct loading *loading, const char *kind, const char *name,
                          const char *path, const Kith__Locality *record) {
    loading->key.size = 0;
    buffer_printf(&loading->key, "%s%s%s", kind, name, path);
    board_take_message(loading->board, &locality_topic, buffer_bytes(&loading->key),
                       (ProtobufCMessage *)&record->base, 0);
}

static void take_host(void *argument, const ProtobufCMessage *message) {
    struct loading *loading = argument;
    const Kith__Locality *record = (const Kith__Locality *)message;
    struct bytes host = bytes_of(record->host);
    map_put(&loading->host_by_hash, state_hash(loading->state, host))->pointer =
        arena_text(&loading->names, host);
    take_locality(loading, "host/", record->host, "", record);
}

static bool take_directory(void *argument, const struct node *node) {
    struct loading *loading = argument;
    const union map_value *host = map_find(&loading->host_by_hash, node->key.host);
    struct bytes value = tally_value(node), path = node_text(node);
    if (!host || !value.size || path_depth(path) >= loading->directory_levels) return true;
    counts_take(&loading->counts, &value);
    Kith__Locality record = KITH__LOCALITY__INIT;
    record.directory = report_directory(&loading->scratch, path, &loading->counts);
    take_locality(loading, "directory/", host->pointer, record.directory->path, &record);
    counts_clear(&loading->counts);
    arena_reset(&loading->scratch);
    return true;
}

static void take_windows(struct loading *loading, bool minutes) {
    const Kith__Locality *all = inspect_activity(loading->state, NULL, minutes, &loading->scratch);
    for (size_t i = 0; i < all->n_activity; i++) {
        Kith__Locality record = KITH__LOCALITY__INIT;
        record.n_activity = 1;
        record.activity = &all->activity[i];
        char name[64];
        struct tm start;
        gmtime_r(&(time_t){all->activity[i]->start_ms / 1000}, &start);
        if (strftime(name, sizeof name, "%FT%H:%MZ", &start))
            take_locality(loading, minutes ? "minute/" : "hour/", name, "", &record);
    }
}

static void take_alert(void *board, const ProtobufCMessage *alert) {
    board_take_message(board, &alerts_topic, bytes_of(""), (ProtobufCMessage *)alert, 0);
}

static bool take_list(void *board, struct bytes user, struct bytes list) {
    board_take(board, &(struct outgoing){&recommendations_topic, .key = user, .value = list});
    return true;
}

static void take_rejected(struct board *board, const char *path) {
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file) return;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0;)
        board_take_at(board, &(struct outgoing){&rejected_topic, .value = {line, (size_t)size}}, 0);
    free(line);
    fclose(file);
}

void board_load(struct board *board, struct tables *tables) {
    monitor_enter(&board->monitor);
    bool is_first = !board->folder;
    if (is_first)
        board->folder = memory_text(bytes_of(tables->folder.path ? tables->folder.path : ""));
    monitor_leave(&board->monitor);
    if (!is_first) return;

    struct state *state = &tables->state;
    struct loading loading = {board, state,
                              .directory_levels =
                                  (uint32_t)options_int(state->options, "directory-levels")};
    take_locality(&loading, "total", "", "", inspect_locality(state, NULL, &loading.scratch));
    take_windows(&loading, true);
    take_windows(&loading, false);
    inspect_hosts(state, NULL, take_host, &loading);
    forest_scan(state, SHELF_DIRECTORIES, NULL, take_directory, &loading);
    inspect_traps(state, NULL, take_alert, board);
    for (uint32_t partition = 0; partition < state->partitions; partition++)
        state_scan(state, &lists_table, partition, bytes_of(""), take_list, board);
    take_rejected(board, tables->folder.rejected_path);

    map_free(&loading.host_by_hash);
    arena_free(&loading.names);
    arena_free(&loading.scratch);
    buffer_free(&loading.key);
}
