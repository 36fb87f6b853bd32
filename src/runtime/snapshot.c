#include "runtime/snapshot.h"

#include "runtime/settings.h"

struct snapshot *snapshot_open(const struct topology *topology, const char *folder,
                               struct error *error) {
    struct snapshot *snapshot = NEW(struct snapshot);
    snapshot->topology = topology;
    topology_add_options(topology, &snapshot->options);
    struct tables *tables = tables_open(folder, STORE_READ, &snapshot->options, error);
    snapshot->tables = tables;
    if (tables && !tables->settings) {
        error_set(error, "state directory %s: nothing is stored yet", folder);
    } else if (tables &&
               settings_agree(tables->settings, &snapshot->options, &tables->arena, error)) {
        snapshot->state = &tables->state;
        return snapshot;
    }
    snapshot_close(snapshot);
    return NULL;
}

void snapshot_close(struct snapshot *snapshot) {
    if (!snapshot) return;
    tables_close(snapshot->tables);
    options_free(&snapshot->options);
    free(snapshot);
}

void snapshot_mark_stale(struct tables *tables, const struct topic *table, uint32_t partition,
                         bool stale) {
    tables_put_number(tables, tables_note_name("stale", table, partition).text, stale);
}

bool snapshot_holds(struct snapshot *snapshot, const struct topic *table, uint32_t partition,
                    struct error *error) {
    if (tables_number(snapshot->tables, tables_note_name("stale", table, partition).text))
        return FAIL(error,
                    "this directory cannot answer: partition %u of %s is with another instance, "
                    "or is still being restored; the output topics have the whole result",
                    partition, table->name);
    return true;
}

bool snapshot_holds_all(struct snapshot *snapshot, const struct topic *table, struct error *error) {
    for (uint32_t partition = 0; partition < snapshot->state->partitions; partition++)
        if (!snapshot_holds(snapshot, table, partition, error)) return false;
    return true;
}
