#include "forest/forest.h"

#include "forest/context.h"

/* A commit may add a row to every shard, so it grows with the forest until those rows are cheap. */
enum { COMMIT_BYTES_USUAL = 2 << 20, COMMIT_BYTES_PER_SHARD = 16 << 10 };

/* What a commit may add in rows and cached shards by choice, beyond what its input calls for. */
static void renew_allowance(struct forest *forest) {
    size_t wanted = forest->shelves[SHELF_PAGES].entries.count * COMMIT_BYTES_PER_SHARD;
    if (wanted < COMMIT_BYTES_USUAL) wanted = COMMIT_BYTES_USUAL;
    size_t most = forest->task->commit_bytes_max;
    forest->allowance_bytes = forest->task->backfilling && wanted < most ? wanted : most;
    forest->spent_bytes = 0;
    forest->has_worked = false;
}

struct forest *forest_open(struct task *task) {
    const struct options *options = task->state->options;
    struct forest *forest = NEW(struct forest);
    forest->task = forest->store.task = task;
    forest->slash_as_file = options_flag(options, "slash-as-file");
    forest->directory_levels = (uint32_t)options_int(options, "directory-levels");
    forest->store.shard_bytes = (size_t)options_int(options, "shard-size");
    forest->mail_bytes_max = (size_t)options_int(options, "memory") / 32;
    for (enum shelf_name name = 0; name < SHELVES; name++)
        forest->shelves[name] = shelf_open(task->state, task->partition, name);
    forest->outbox = outbox_open(task);
    forest->minutes.length_ms = MINUTE_MS;
    forest->hours.length_ms = HOUR_MS;
    credits_load(forest);
    renew_allowance(forest);
    return forest;
}

/* Every partition has its own, as large as its largest shard made it. */
static void free_scratch(struct forest *forest) {
    for (enum shelf_name name = 0; name < SHELVES; name++) {
        buffer_free(&forest->shelves[name].scratch);
        arena_free(&forest->shelves[name].arena);
    }
    segment_writer_free(&forest->store.log);
    buffer_free(&forest->unsorted);
    buffer_free(&forest->value);
    arena_free(&forest->arena);
    VEC_FREE(&forest->order);
    VEC_FREE(&forest->changes);
    VEC_FREE(&forest->events);
    VEC_FREE(&forest->letters);
    VEC_FREE(&forest->grouped);
    VEC_FREE(&forest->groups);
    VEC_FREE(&forest->addressees);
    VEC_FREE(&forest->group_order);
}

void forest_close(struct forest *forest) {
    free_scratch(forest);
    for (enum shelf_name name = 0; name < SHELVES; name++) {
        shelf_close(&forest->shelves[name]);
        VEC_FREE(&forest->ready[name]);
        VEC_FREE(&forest->touched[name]);
    }
    outbox_close(&forest->outbox);
    credits_free(&forest->credits);
    ledger_free(&forest->ledger);
    windows_free(&forest->minutes);
    windows_free(&forest->hours);
    free(forest);
}

void forest_accept(struct forest *forest, struct bytes letters) {
    forest->allowance_bytes += letters.size;
    forest->last_letter_commit = forest->commits;
    sort_letters(forest, letters);
}

size_t forest_backlog(const struct forest *forest) {
    size_t shards = 0;
    for (enum shelf_name name = 0; name < SHELVES; name++)
        shards += forest->shelves[name].unfinished;
    return shards;
}

size_t forest_cache_bytes(const struct forest *forest) {
    size_t bytes = 0;
    for (enum shelf_name name = 0; name < SHELVES; name++)
        bytes += forest->shelves[name].memory_bytes;
    return bytes;
}

/* The least recently used go first, and of those, pages before directories and hosts. */
static void evict(struct forest *forest, size_t keep_bytes) {
    keyed_list *order = &forest->order;
    order->count = 0;
    for (enum shelf_name name = 0; name < SHELVES; name++) {
        const struct shelf *shelf = &forest->shelves[name];
        for (size_t i = 0; i < shelf->entries.count; i++)
            if (shelf->entries.items[i].shard->loaded)
                VEC_PUSH(order, (struct keyed){shelf->entries.items[i].shard->last_use,
                                               i * SHELVES + name});
    }
    keyed_sort(order);
    VEC_EACH (item, order) {
        if (forest_cache_bytes(forest) <= keep_bytes) break;
        struct shelf *shelf = &forest->shelves[item->value % SHELVES];
        shard_unload(shelf, shelf->entries.items[item->value / SHELVES].shard);
    }
}

void forest_committed(struct forest *forest, size_t keep_bytes) {
    if (forest_backlog(forest) == 0) forest->turn = SHELF_PAGES;
    if (!forest->task->backfilling) forest->cache_full = false;
    if (keep_bytes < forest_cache_bytes(forest)) {
        forest->cache_full = true;
        evict(forest, keep_bytes);
    }
    free_scratch(forest);
    forest->commits++;
    renew_allowance(forest);
}
