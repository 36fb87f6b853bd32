/* A state directory: the tables' rows, and the runtime's notes about them, in one store.
 *
 *     row:   | table name | 0 | partition:2 | key ... |
 *     note:  | 0 | name ... |
 */
#pragma once

#include "dataflow/operator.h"
#include "proto/runtime.pb-c.h"
#include "runtime/state_folder.h"
#include "store/store.h"

struct tables {
    struct state state;
    struct state_folder folder;
    struct store *store;
    struct store_batch *batch;
    /* NULL in a new directory. */
    Kith__Settings *settings;
    struct arena arena;
};

/* The options are borrowed. */
struct tables *tables_open(const char *folder, enum store_mode mode, const struct options *options,
                           struct error *error);
/* For any thread to read the tables as they stand now. Close it before `live`. */
struct tables *tables_freeze(struct tables *live);
void tables_close(struct tables *tables);

/* Copies everything but the name of the instance, which no two directories may share. */
MUST_USE bool tables_copy(struct tables *to, struct tables *from, struct error *error);

/* These stage a change for tables_write(), which makes all of them at once. */
void tables_put(struct tables *tables, const struct topic *table, uint32_t partition,
                struct bytes key, struct bytes value);
void tables_clear(struct tables *tables, const struct topic *table, uint32_t partition);
void tables_put_note(struct tables *tables, const char *name, struct bytes value);
void tables_put_number(struct tables *tables, const char *name, uint64_t number);
/* Also takes the seed and partition count into use. The settings must outlive the tables. */
void tables_put_settings(struct tables *tables, Kith__Settings *settings);
MUST_USE bool tables_write(struct tables *tables, struct error *error);
void tables_discard(struct tables *tables);

/* data is NULL if there is no such note. */
struct bytes tables_note(struct tables *tables, const char *name, struct arena *arena);
/* 0 if there is no such note. */
uint64_t tables_number(struct tables *tables, const char *name);

struct note_name {
    char text[128];
};

/* The name of a note about one partition. */
struct note_name tables_note_name(const char *about, const struct topic *table, uint32_t partition);

/* Opens a view and gives it every stored row of its tables. */
void *tables_load_view(struct tables *tables, const struct view_type *type);
