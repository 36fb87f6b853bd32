#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <rocksdb/c.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "store/holding.h"

enum {
    LOG_LEVEL_HEADER = 5,
    BOTTOM_LEVEL_ONCE = 3,
    FREE_BYTES_TO_OPEN = 1 << 20,
    SORTED_RUNS_USUAL = 48
};

struct store {
    rocksdb_t *db;
    enum store_mode mode;
    bool write_failed, unlogged;
    int folder; /* to lock, or -1 */
    time_t tidied_s;
    const rocksdb_snapshot_t *moment; /* if frozen; the database is then borrowed */
    rocksdb_env_t *memory_env;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *writing;
};

static const char disk_full[] = "the disk is full; make room, and run again";

static bool succeeded(char *complaint, struct error *error) {
    if (!complaint) return true;
    if (strstr(complaint, strerror(ENOSPC)))
        error_set(error, "%s (%s)", disk_full, complaint);
    else
        error_set(error, "RocksDB: %s", complaint);
    rocksdb_free(complaint);
    return false;
}

/* Three eighths of the memory are write buffers. The files' indexes take up to a hundredth of their
 * size. No blocks are cached, as the operators keep what they have read.
 *
 * Most of what a backfill writes is read once and deleted, so files are merged late and seldom, and
 * not compressed. */
static rocksdb_options_t *make_options(size_t memory_bytes) {
    rocksdb_block_based_table_options_t *tables = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_no_block_cache(tables, true);
    rocksdb_block_based_options_set_block_size(tables, 4 << 10);
    rocksdb_block_based_options_set_filter_policy(tables, rocksdb_filterpolicy_create_bloom(10));

    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_block_based_table_factory(options, tables);
    rocksdb_options_set_write_buffer_size(options, memory_bytes / 8);
    rocksdb_options_set_max_write_buffer_number(options, 3);
    rocksdb_options_set_compaction_style(options, rocksdb_universal_compaction);
    rocksdb_options_set_level0_file_num_compaction_trigger(options, SORTED_RUNS_USUAL);
    rocksdb_options_set_level0_slowdown_writes_trigger(options, 2 * SORTED_RUNS_USUAL);
    rocksdb_options_set_level0_stop_writes_trigger(options, 3 * SORTED_RUNS_USUAL);
    rocksdb_options_set_compression(options, rocksdb_no_compression);
    /* Debian's RocksDB aborts when it logs to a full disk, so it logs only while it opens. */
    rocksdb_options_set_info_log_level(options, LOG_LEVEL_HEADER);
    rocksdb_options_set_keep_log_file_num(options, 1);
    rocksdb_options_set_max_file_opening_threads(options, 1);
    rocksdb_block_based_options_destroy(tables);
    return options;
}

/* A reader opens the tables first and the logs second. If the writer turned a log into a table and
 * deleted it in between, the reader would miss those rows and never know. So readers share a lock
 * on the folder while they open, and a writer deletes files only while it holds that lock alone. */
static bool lock_folder(struct store *store, int how) {
    /* Without a folder, or where the file system has no locks, there is nothing to wait for. */
    return flock(store->folder, how) == 0 || errno != EWOULDBLOCK;
}

static void allow_deletions(struct store *store, bool allowed) {
    char *complaint = NULL; /* neither call can fail */
    if (allowed)
        rocksdb_enable_file_deletions(store->db, true, &complaint);
    else
        rocksdb_disable_file_deletions(store->db, &complaint);
    rocksdb_free(complaint);
}

static void delete_obsolete_files(struct store *store) {
    time_t now_s = time(NULL);
    if (now_s == store->tidied_s || !lock_folder(store, LOCK_EX | LOCK_NB)) return;
    store->tidied_s = now_s;
    struct holding *holding = holding_begin(store->folder);
    allow_deletions(store, true);
    allow_deletions(store, false);
    holding_end(holding);
    lock_folder(store, LOCK_UN);
}

static bool is_on_disk_and_ours(enum store_mode mode) {
    return mode == STORE_WRITE || mode == STORE_DURABLE;
}

static bool has_room(const char *folder, struct error *error) {
    struct statvfs disk;
    return statvfs(folder, &disk) != 0 || disk.f_bavail * disk.f_frsize >= FREE_BYTES_TO_OPEN ||
           FAIL(error, "%s", disk_full);
}

struct store *store_open(const char *folder, enum store_mode mode, size_t memory_bytes,
                         struct error *error) {
    if (is_on_disk_and_ours(mode) && !has_room(folder, error)) return NULL;
    struct store *store = NEW(struct store);
    store->mode = mode;
    store->reading = rocksdb_readoptions_create();
    store->writing = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(store->writing, mode == STORE_DURABLE);
    rocksdb_writeoptions_disable_WAL(store->writing, mode == STORE_TEMPORARY);

    /* Merging files can wait for a free core. If it falls too far behind, writes wait for it. */
    rocksdb_env_t *system = rocksdb_create_default_env();
    rocksdb_env_lower_thread_pool_cpu_priority(system);
    rocksdb_env_destroy(system);

    rocksdb_options_t *options = make_options(memory_bytes);
    if (mode == STORE_TEMPORARY) {
        store->memory_env = rocksdb_create_mem_env();
        rocksdb_options_set_env(options, store->memory_env);
        folder = "/state";
    }
    rocksdb_options_set_create_if_missing(options, mode != STORE_READ);
    store->folder = mode == STORE_TEMPORARY ? -1 : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    lock_folder(store, mode == STORE_READ ? LOCK_SH : LOCK_EX);
    /* A crash in a compaction leaves its output to be deleted now. */
    struct holding *holding = holding_begin(is_on_disk_and_ours(mode) ? store->folder : -1);
    char *complaint = NULL;
    store->db = mode == STORE_READ ? rocksdb_open_for_read_only(options, folder, false, &complaint)
                                   : rocksdb_open(options, folder, &complaint);
    holding_end(holding);
    if (succeeded(complaint, error) && is_on_disk_and_ours(mode)) allow_deletions(store, false);
    lock_folder(store, LOCK_UN);
    rocksdb_options_destroy(options);
    if (store->db) return store;
    store_close(store);
    return NULL;
}

struct store *store_freeze(struct store *live) {
    struct store *frozen = NEW(struct store);
    *frozen = (struct store){.db = live->db,
                             .mode = STORE_READ,
                             .folder = -1,
                             .moment = rocksdb_create_snapshot(live->db),
                             .reading = rocksdb_readoptions_create(),
                             .writing = rocksdb_writeoptions_create()};
    rocksdb_readoptions_set_snapshot(frozen->reading, frozen->moment);
    return frozen;
}

static bool flush(struct store *store, struct error *error) {
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    char *complaint = NULL;
    rocksdb_flush(store->db, options, &complaint);
    rocksdb_flushoptions_destroy(options);
    return succeeded(complaint, error);
}

/* The log must never hold a write without all the earlier ones. */
bool store_set_logging(struct store *store, bool logging, struct error *error) {
    if (!is_on_disk_and_ours(store->mode) || store->unlogged != logging) return true;
    if (logging && !flush(store, error)) return false;
    store->unlogged = !logging;
    rocksdb_writeoptions_disable_WAL(store->writing, store->unlogged);
    rocksdb_writeoptions_set_sync(store->writing, logging && store->mode == STORE_DURABLE);
    return true;
}

void store_close(struct store *store) {
    /* Debian's RocksDB aborts if its write-ahead log is touched again after a failed write. */
    if (!store || store->write_failed) return;
    if (store->moment) {
        rocksdb_release_snapshot(store->db, store->moment);
    } else if (store->db) {
        if (is_on_disk_and_ours(store->mode)) {
            /* If this fails, the next opening replays the log, or the input that was not logged. */
            flush(store, &(struct error){0});
            /* With a reader in the way, the next opening deletes them. */
            if (lock_folder(store, LOCK_EX | LOCK_NB)) allow_deletions(store, true);
        }
        rocksdb_close(store->db);
    }
    if (store->folder >= 0) close(store->folder);
    if (store->memory_env) rocksdb_env_destroy(store->memory_env);
    rocksdb_readoptions_destroy(store->reading);
    rocksdb_writeoptions_destroy(store->writing);
    free(store);
}

bool store_get(struct store *store, struct bytes key, struct arena *arena, struct bytes *value,
               struct error *error) {
    char *complaint = NULL;
    rocksdb_pinnableslice_t *found =
        rocksdb_get_pinned(store->db, store->reading, key.data, key.size, &complaint);
    *value = (struct bytes){0};
    if (found) {
        value->data = rocksdb_pinnableslice_value(found, &value->size);
        *value = arena_copy(arena, *value);
        rocksdb_pinnableslice_destroy(found);
    }
    return succeeded(complaint, error);
}

/* The first key after all that start with `prefix`. */
static struct buffer end_of_prefix(struct bytes prefix) {
    struct buffer end = {0};
    buffer_add(&end, prefix);
    while (end.size && end.data[end.size - 1] == '\xff') end.size--;
    INVARIANT(end.size);
    ((unsigned char *)end.data)[end.size - 1]++;
    return end;
}

bool store_scan(struct store *store, struct bytes prefix,
                bool (*visit)(void *argument, struct bytes key, struct bytes value), void *argument,
                struct error *error) {
    struct buffer end = prefix.size ? end_of_prefix(prefix) : (struct buffer){0};
    rocksdb_readoptions_t *bounded = rocksdb_readoptions_create();
    if (end.size) rocksdb_readoptions_set_iterate_upper_bound(bounded, end.data, end.size);
    rocksdb_readoptions_set_snapshot(bounded, store->moment);
    rocksdb_iterator_t *cursor = rocksdb_create_iterator(store->db, bounded);
    for (rocksdb_iter_seek(cursor, prefix.data, prefix.size); rocksdb_iter_valid(cursor);
         rocksdb_iter_next(cursor)) {
        struct bytes key, value;
        key.data = rocksdb_iter_key(cursor, &key.size);
        value.data = rocksdb_iter_value(cursor, &value.size);
        if (!visit(argument, key, value)) break;
    }
    char *complaint = NULL;
    rocksdb_iter_get_error(cursor, &complaint);
    rocksdb_iter_destroy(cursor);
    rocksdb_readoptions_destroy(bounded);
    buffer_free(&end);
    return succeeded(complaint, error);
}

struct store_batch {
    rocksdb_writebatch_t *writes;
    struct buffer key;
};

struct store_batch *store_batch_open(void) {
    struct store_batch *batch = NEW(struct store_batch);
    batch->writes = rocksdb_writebatch_create();
    return batch;
}

void store_batch_put(struct store_batch *batch, struct bytes head, struct bytes tail,
                     struct bytes value) {
    struct buffer *key = &batch->key;
    key->size = 0;
    buffer_add(key, head);
    buffer_add(key, tail);
    if (value.data)
        rocksdb_writebatch_put(batch->writes, key->data, key->size, value.data, value.size);
    else
        rocksdb_writebatch_delete(batch->writes, key->data, key->size);
}

void store_batch_delete_prefix(struct store_batch *batch, struct bytes prefix) {
    struct buffer end = end_of_prefix(prefix);
    rocksdb_writebatch_delete_range(batch->writes, prefix.data, prefix.size, end.data, end.size);
    buffer_free(&end);
}

void store_batch_close(struct store_batch *batch) {
    if (!batch) return;
    rocksdb_writebatch_destroy(batch->writes);
    buffer_free(&batch->key);
    free(batch);
}

bool store_write(struct store *store, struct store_batch *batch, struct error *error) {
    if (rocksdb_writebatch_count(batch->writes) == 0) return true;
    char *complaint = NULL;
    rocksdb_write(store->db, store->writing, batch->writes, &complaint);
    rocksdb_writebatch_clear(batch->writes);
    store->write_failed |= complaint != NULL;
    if (!complaint && is_on_disk_and_ours(store->mode)) delete_obsolete_files(store);
    return succeeded(complaint, error);
}

bool store_destroy(const char *folder, struct error *error) {
    rocksdb_options_t *options = rocksdb_options_create();
    char *complaint = NULL;
    rocksdb_destroy_db(options, folder, &complaint);
    rocksdb_options_destroy(options);
    return succeeded(complaint, error);
}

bool store_compact(struct store *store, struct error *error) {
    char *complaint = NULL;
    rocksdb_set_options(store->db, 1, (const char *[]){"compression"}, (const char *[]){"kZSTD"},
                        &complaint);
    if (!succeeded(complaint, error)) return false;
    rocksdb_compactoptions_t *everything = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_bottommost_level_compaction(everything, BOTTOM_LEVEL_ONCE);
    rocksdb_compact_range_opt(store->db, everything, NULL, 0, NULL, 0);
    rocksdb_compactoptions_destroy(everything);
    /* The C interface returns no status, but counts the failure. */
    uint64_t failures = 0;
    rocksdb_property_int(store->db, "rocksdb.background-errors", &failures);
    store->write_failed |= failures > 0;
    return !failures ||
           FAIL(error,
                "RocksDB could not rewrite the files; that needs room for a second copy of them");
}
