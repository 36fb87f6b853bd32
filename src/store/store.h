/* An ordered key-value store on RocksDB. Any thread may read; one writes. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct store;
struct store_batch;

enum store_mode {
    STORE_READ,     /* as it stood when opened, also beside a writer */
    STORE_WRITE,    /* a write survives the process, but may not survive the machine */
    STORE_DURABLE,  /* a write is on the disk when it returns */
    STORE_TEMPORARY /* in memory; the folder is not used */
};

struct store *store_open(const char *folder, enum store_mode mode, size_t memory_bytes,
                         struct error *error);
/* For reading the store as it stands now. Close it before `live`. */
struct store *store_freeze(struct store *live);
void store_close(struct store *store);

/* value->data is NULL if the key is absent. */
MUST_USE bool store_get(struct store *store, struct bytes key, struct arena *arena,
                        struct bytes *value, struct error *error);
/* Visits the keys that start with `prefix`, in order, until `visit` returns false. */
MUST_USE bool store_scan(struct store *store, struct bytes prefix,
                         bool (*visit)(void *argument, struct bytes key, struct bytes value),
                         void *argument, struct error *error);

struct store_batch *store_batch_open(void);
/* The key is `head` followed by `tail`. A value whose data is NULL deletes it. */
void store_batch_put(struct store_batch *batch, struct bytes head, struct bytes tail,
                     struct bytes value);
void store_batch_delete_prefix(struct store_batch *batch, struct bytes prefix);
void store_batch_close(struct store_batch *batch);
/* All or nothing. Empties the batch. After a failure, close the store and end the process. */
MUST_USE bool store_write(struct store *store, struct store_batch *batch, struct error *error);

/* Without logging, writes are cheaper, but the latest ones are not seen by other
 * processes, and a crash loses them. They are still lost whole, and from the newest back. */
MUST_USE bool store_set_logging(struct store *store, bool logging, struct error *error);

MUST_USE bool store_destroy(const char *folder, struct error *error);

/* Rewrites the files compressed, and without replaced and deleted values. */
MUST_USE bool store_compact(struct store *store, struct error *error);
