#include "runtime/tables.h"

#include <stdio.h>

#include "runtime/settings.h"

enum { HEAD_BYTES_MAX = 64, COPY_BATCH_BYTES = 16 << 20 };

static const struct bytes note_head = {"", 1};

static struct bytes row_head(char room[HEAD_BYTES_MAX], const struct topic *table,
                             uint32_t partition) {
    size_t size = strlen(table->name) + 1;
    INVARIANT(size + 2 <= HEAD_BYTES_MAX);
    memcpy(room, table->name, size);
    room[size] = (char)(partition >> 8);
    room[size + 1] = (char)partition;
    return bytes_at(room, size + 2);
}

static struct bytes get(struct tables *tables, struct bytes head, struct bytes tail,
                        struct arena *arena) {
    char *key = arena_alloc(arena, head.size + tail.size);
    memcpy(key, head.data, head.size);
    if (tail.size) memcpy(key + head.size, tail.data, tail.size);
    struct bytes value;
    struct error error;
    if (!store_get(tables->store, bytes_at(key, head.size + tail.size), arena, &value, &error))
        state_fail(&tables->state, "%s", error.text);
    return value;
}

static bool get_row(struct state *state, const struct topic *table, uint32_t partition,
                    struct bytes key, struct arena *arena, struct bytes *value) {
    char room[HEAD_BYTES_MAX];
    *value = get((struct tables *)state, row_head(room, table, partition), key, arena);
    return value->data != NULL;
}

struct scan {
    size_t head_size;
    row_visitor *visit;
    void *argument;
};

static bool visit_without_head(void *argument, struct bytes key, struct bytes value) {
    const struct scan *scan = argument;
    return scan->visit(scan->argument, bytes_after(key, scan->head_size), value);
}

static void scan_rows(struct state *state, const struct topic *table, uint32_t partition,
                      struct bytes prefix, row_visitor *visit, void *argument) {
    char room[HEAD_BYTES_MAX];
    struct buffer whole_prefix = {0};
    buffer_add(&whole_prefix, row_head(room, table, partition));
    struct scan scan = {whole_prefix.size, visit, argument};
    buffer_add(&whole_prefix, prefix);
    struct error error;
    if (!store_scan(((struct tables *)state)->store, buffer_bytes(&whole_prefix),
                    visit_without_head, &scan, &error))
        state_fail(state, "%s", error.text);
    buffer_free(&whole_prefix);
}

static void use_settings(struct tables *tables, Kith__Settings *settings) {
    tables->settings = settings;
    tables->state.hash_seed = settings->hash_seed;
    tables->state.partitions = settings_partitions(settings);
}

static bool open_store(struct tables *tables, const char *path, enum store_mode mode,
                       struct error *error) {
    enum folder_use use = mode == STORE_READ ? FOLDER_READ : FOLDER_CREATE;
    if (mode != STORE_TEMPORARY && !state_folder_open(&tables->folder, path, use, error))
        return false;
    size_t memory_bytes = (size_t)options_int(tables->state.options, "memory") / 8;
    tables->store = store_open(tables->folder.store_path, mode, memory_bytes, error);
    return tables->store != NULL;
}

static bool note_any_key(void *found, struct bytes key, struct bytes value) {
    (void)key, (void)value;
    *(bool *)found = true;
    return false;
}

static bool load_settings(struct tables *tables, struct error *error) {
    struct bytes stored = tables_note(tables, "settings", &tables->arena);
    Kith__Settings *settings =
        stored.data
            ? state_unpack(&tables->state, &kith__settings__descriptor, stored, &tables->arena)
            : NULL;
    if (!state_ok(&tables->state, error)) return false;
    if (settings) use_settings(tables, settings);
    bool has_keys = false;
    if (!settings && !store_scan(tables->store, bytes_of(""), note_any_key, &has_keys, error))
        return false;
    return !has_keys || FAIL(error, "it is a copy that was cut short; delete it, and copy again");
}

struct tables *tables_open(const char *folder, enum store_mode mode, const struct options *options,
                           struct error *error) {
    struct tables *tables = NEW(struct tables);
    tables->state.options = options;
    tables->state.get = get_row;
    tables->state.scan = scan_rows;
    tables->batch = store_batch_open();
    if (open_store(tables, folder, mode, error) && load_settings(tables, error)) return tables;
    error_prefix(error, "state directory %s", folder);
    tables_close(tables);
    return NULL;
}

struct tables *tables_freeze(struct tables *live) {
    struct tables *frozen = NEW(struct tables);
    frozen->state = (struct state){live->state.options, live->state.hash_seed,
                                   live->state.partitions, .get = get_row, .scan = scan_rows};
    frozen->store = store_freeze(live->store);
    return frozen;
}

void tables_close(struct tables *tables) {
    if (!tables) return;
    store_batch_close(tables->batch);
    store_close(tables->store);
    state_folder_close(&tables->folder);
    arena_free(&tables->arena);
    free(tables);
}

void tables_put(struct tables *tables, const struct topic *table, uint32_t partition,
                struct bytes key, struct bytes value) {
    char room[HEAD_BYTES_MAX];
    store_batch_put(tables->batch, row_head(room, table, partition), key, value);
}

void tables_clear(struct tables *tables, const struct topic *table, uint32_t partition) {
    char room[HEAD_BYTES_MAX];
    store_batch_delete_prefix(tables->batch, row_head(room, table, partition));
}

void tables_put_note(struct tables *tables, const char *name, struct bytes value) {
    store_batch_put(tables->batch, note_head, bytes_of(name), value);
}

void tables_put_number(struct tables *tables, const char *name, uint64_t number) {
    char value[sizeof number];
    store_be64(value, number);
    tables_put_note(tables, name, bytes_at(value, sizeof value));
}

void tables_put_settings(struct tables *tables, Kith__Settings *settings) {
    tables_put_note(tables, "settings", message_pack_in(&tables->arena, &settings->base));
    use_settings(tables, settings);
}

bool tables_write(struct tables *tables, struct error *error) {
    return state_ok(&tables->state, error) && store_write(tables->store, tables->batch, error);
}

void tables_discard(struct tables *tables) {
    store_batch_close(tables->batch);
    tables->batch = store_batch_open();
}

struct bytes tables_note(struct tables *tables, const char *name, struct arena *arena) {
    return get(tables, note_head, bytes_of(name), arena);
}

uint64_t tables_number(struct tables *tables, const char *name) {
    struct arena arena = {0};
    struct bytes value = tables_note(tables, name, &arena);
    uint64_t number = value.size == sizeof number ? load_be64(value.data) : 0;
    arena_free(&arena);
    return number;
}

struct note_name tables_note_name(const char *about, const struct topic *table,
                                  uint32_t partition) {
    struct note_name name;
    snprintf(name.text, sizeof name.text, "%s/%s/%u", about, table->name, partition);
    return name;
}

struct copy {
    struct tables *to;
    size_t staged_bytes;
    struct error *error;
    bool ok;
};

static bool is_note(struct bytes key, const char *name) {
    return bytes_start_with(key, note_head) && bytes_equal(bytes_after(key, 1), bytes_of(name));
}

static bool copy_pair(void *argument, struct bytes key, struct bytes value) {
    struct copy *copy = argument;
    if (is_note(key, "instance") || is_note(key, "settings")) return true;
    store_batch_put(copy->to->batch, key, bytes_of(""), value);
    copy->staged_bytes += key.size + value.size;
    if (copy->staged_bytes < COPY_BATCH_BYTES) return true;
    copy->staged_bytes = 0;
    return copy->ok = tables_write(copy->to, copy->error);
}

/* The settings go last, so that a copy which was cut short is known by their absence. */
bool tables_copy(struct tables *to, struct tables *from, struct error *error) {
    struct copy copy = {to, .error = error, .ok = true};
    struct error unreadable;
    if (!store_scan(from->store, bytes_of(""), copy_pair, &copy, &unreadable))
        return FAIL(error, "%s", unreadable.text);
    if (!copy.ok) return false;
    tables_put_settings(to, from->settings);
    return tables_write(to, error);
}

struct view_load {
    const struct view_type *type;
    void *view;
    const struct topic *table;
    uint32_t partition;
};

static bool load_row(void *argument, struct bytes key, struct bytes value) {
    const struct view_load *load = argument;
    load->type->apply(load->view, load->table, load->partition, key, value);
    return true;
}

void *tables_load_view(struct tables *tables, const struct view_type *type) {
    struct view_load load = {.type = type, .view = type->open(&tables->state)};
    for (const struct topic *const *table = type->tables; *table; table++) {
        load.table = *table;
        for (load.partition = 0; load.partition < tables->state.partitions; load.partition++)
            state_scan(&tables->state, *table, load.partition, bytes_of(""), load_row, &load);
    }
    return load.view;
}
