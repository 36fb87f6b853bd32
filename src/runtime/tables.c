#include "runtime/tables.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/settings.h"

enum { HEAD_BYTES_MAX = 64 };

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
    const Kith__Setting *partitions = settings_find(settings, "partitions");
    tables->settings = settings;
    tables->state.hash_seed = settings->hash_seed;
    tables->state.partitions = partitions ? (uint32_t)strtod(partitions->value, NULL) : 1;
}

static bool make_folders(char *path, struct error *error) {
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char ending = *end;
        *end = '\0';
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *end = ending;
        if (!made) return FAIL(error, "%s", strerror(errno));
    }
    return true;
}

static bool open_store(struct tables *tables, const char *folder, enum store_mode mode,
                       struct error *error) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/rocksdb", folder);
    bool ok = true;
    if (mode == STORE_READ && access(buffer_text(&path), F_OK) != 0)
        ok = FAIL(error, "no state here (%s); `kith run --state` creates it", strerror(errno));
    else if (mode == STORE_WRITE || mode == STORE_DURABLE)
        ok = *folder ? make_folders(buffer_text(&path), error) : FAIL(error, "the name is empty");
    size_t memory_bytes = (size_t)options_int(tables->state.options, "memory") / 8;
    if (ok) tables->store = store_open(buffer_text(&path), mode, memory_bytes, error);
    if (ok && !tables->store && strstr(error->text, "/LOCK"))
        error_set(error, "another kith is using it; stop that one, or name another directory");
    buffer_free(&path);
    return tables->store != NULL;
}

static bool load_settings(struct tables *tables, struct error *error) {
    struct bytes stored = tables_note(tables, "settings", &tables->arena);
    Kith__Settings *settings =
        stored.data
            ? state_unpack(&tables->state, &kith__settings__descriptor, stored, &tables->arena)
            : NULL;
    if (settings) use_settings(tables, settings);
    return state_ok(&tables->state, error);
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

void tables_close(struct tables *tables) {
    if (!tables) return;
    store_batch_close(tables->batch);
    store_close(tables->store);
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
