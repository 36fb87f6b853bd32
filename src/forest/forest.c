#include "forest/forest.h"

#include "forest/context.h"
#include "forest/totals.h"

enum {
    /* A shard that the cache has no room for is read once its letters are this many times its
     * size. Reading then costs a fixed amount for each letter, however large the forest is. */
    MAIL_TO_SHARD_RATIO = 4,
    /* At this many times, it is read even by a commit that has done enough. Its letters must all
     * fit in memory at once, and shards late in the order would otherwise never have their turn. */
    OVERDUE_MAIL_RATIO = 6,
    /* It is worth a place in the cache if one batch brought letters of its own size, over this. */
    BUSY_SHARD_DIVISOR = 2,
    /* While others finish a backfill, letters trickle in at every commit. A shard that was read for
     * them and dropped again waits this many commits, unless they come to its own size. */
    REST_COMMITS = 16,
    WORK_SLICE_BYTES = 512 << 10,
    PUBLISHED_BYTES_GUESS = 200,
};

/* What a commit may add in rows and cached shards by choice, beyond what its input calls for. */
static void renew_allowance(struct forest *forest, size_t cache_bytes) {
    const struct state *state = forest->task->state;
    size_t share = (size_t)options_int(state->options, "memory") / 32 / state->partitions;
    forest->allowance_bytes = share + cache_bytes / 16;
    forest->spent_bytes = forest->store.staged_bytes = 0;
}

static bool has_allowance(const struct forest *forest) {
    return forest->spent_bytes + forest->store.staged_bytes < forest->allowance_bytes;
}

struct forest *forest_open(struct task *task) {
    const struct options *options = task->state->options;
    struct forest *forest = NEW(struct forest);
    forest->task = forest->store.task = task;
    forest->slash_as_file = options_flag(options, "slash-as-file");
    forest->directory_levels = (uint32_t)options_int(options, "directory-levels");
    forest->store.shard_bytes = (size_t)options_int(options, "shard-size");
    for (enum shelf_name name = 0; name < SHELVES; name++)
        forest->shelves[name] = shelf_open(task->state, task->partition, name);
    forest->outbox = outbox_open(task);
    forest->minutes.length_ms = MINUTE_MS;
    forest->hours.length_ms = HOUR_MS;
    renew_allowance(forest, 0);
    return forest;
}

void forest_close(struct forest *forest) {
    for (enum shelf_name name = 0; name < SHELVES; name++) {
        shelf_close(&forest->shelves[name]);
        VEC_FREE(&forest->ready[name]);
        VEC_FREE(&forest->touched[name]);
    }
    segment_writer_free(&forest->store.log);
    outbox_close(&forest->outbox);
    ledger_free(&forest->ledger);
    windows_free(&forest->minutes);
    windows_free(&forest->hours);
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
    free(forest);
}

void forest_accept(struct forest *forest, struct bytes letters) {
    forest->allowance_bytes += letters.size;
    while (letters.size) {
        const char *start = letters.data;
        struct letter letter = letter_take(&letters);
        INVARIANT(letter_shelf(letter.kind) < SHELVES);
        buffer_add(forest_inbox(forest, letter.kind, letter.to),
                   bytes_at(start, (size_t)(letters.data - start)));
    }
}

static void touch(struct forest *forest, const struct shelf *shelf, struct shard *shard) {
    shard->last_use = forest->commits;
    if (!shard->touched) VEC_PUSH(&forest->touched[shelf->name], shard);
    shard->touched = true;
}

/* Stages a loaded shard's outputs and rows. With `seal`, it then leaves memory, and cannot be read
 * again before they have committed. */
static void store_shard(struct forest *forest, struct shelf *shelf, struct shard *shard,
                        bool seal) {
    VEC_EACH (node, &shard->due) {
        shelf->type->publish(forest, *node);
        (*node)->due = false;
        forest->spent_bytes += PUBLISHED_BYTES_GUESS;
    }
    VEC_FREE(&shard->due);
    size_t pieces = 1;
    if (shard_wants_rewrite(&forest->store, shard) && (seal || has_allowance(forest)))
        pieces = shard_rewrite(&forest->store, shelf, shard, !seal);
    else
        shard_store_changes(&forest->store, shelf, shard);
    for (size_t first = shelf_place(shelf, shard->lowest), i = 0; i < pieces; i++) {
        struct shard *piece = shelf->entries.items[first + i].shard;
        piece->last_use = forest->commits;
        if (!seal) continue;
        shard_unload(shelf, piece);
        piece->sealed = true;
        piece->rests_until = forest->commits + REST_COMMITS;
        touch(forest, shelf, piece);
    }
}

/* Applies all of a shard's letters, reading it first if need be. It stays cached if `keep`. */
static void serve(struct forest *forest, struct shelf *shelf, struct shard *shard, bool sweep,
                  bool keep) {
    bool was_loaded = shard->loaded;
    keep |= was_loaded;
    if (!was_loaded) {
        shard_load(shelf, shard);
        shard_collect_mail(&forest->store, shelf, shard);
        if (!keep) forest->spent_bytes += shard->inbox.size / 2;
    }
    /* Nothing will commit, and the letters would not fit what was read. */
    if (atomic_load(&shelf->state->failed)) shard->inbox.size = 0;
    shard_deliver(forest, shelf, shard);
    while (sweep && shard->unreported) {
        shard_sweep(forest, shelf, shard);
        shard_deliver(forest, shelf, shard);
    }
    /* Only now, because its mail may have made it several times larger. */
    if (keep && !was_loaded) forest->spent_bytes += shard->memory_bytes / 2;
    if (!keep) store_shard(forest, shelf, shard, true);
}

static void consider(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    touch(forest, shelf, shard);
    if (shard->inbox.size == 0) return;
    if (shard->loaded) {
        serve(forest, shelf, shard, false, true);
        return;
    }
    size_t full_bytes = forest->store.shard_bytes;
    if (shard->snapshot_bytes > full_bytes) full_bytes = shard->snapshot_bytes;
    bool overdue = shard->mail_bytes >= OVERDUE_MAIL_RATIO * full_bytes;
    if (!shard->sealed && (overdue || has_allowance(forest))) {
        shard_count_mail(shelf, shard);
        bool keep = has_allowance(forest) &&
                    (forest->eager || !forest->cache_full ||
                     shard->inbox.size >= shard->snapshot_bytes / BUSY_SHARD_DIVISOR);
        if (keep || shard->mail_bytes >= MAIL_TO_SHARD_RATIO * shard->snapshot_bytes) {
            serve(forest, shelf, shard, false, keep);
            return;
        }
    }
    shard_set_flags(shelf, shard, true, shard->has_unreported);
}

static int lowest_first(const void *left, const void *right) {
    const struct shard *a = *(struct shard *const *)left, *b = *(struct shard *const *)right;
    return key_before(b->lowest, a->lowest) - key_before(a->lowest, b->lowest);
}

/* Shards take turns in the order of their keys, which keeps a host's changes together. */
static void deliver_on_shelf(struct forest *forest, struct shelf *shelf) {
    while (forest->ready[shelf->name].count) {
        shard_list round = forest->ready[shelf->name];
        forest->ready[shelf->name] = (shard_list){0};
        qsort(round.items, round.count, sizeof *round.items, lowest_first);
        VEC_EACH (shard, &round) {
            consider(forest, shelf, *shard);
            (*shard)->ready = false;
        }
        VEC_FREE(&round);
    }
    ledger_flush(forest);
}

static void deliver_all(struct forest *forest) {
    ledger_flush(forest);
    for (enum shelf_name name = 0; name < SHELVES; name++)
        deliver_on_shelf(forest, &forest->shelves[name]);
    outbox_flush(&forest->outbox);
    totals_send(forest->task, &forest->total, &forest->minutes);
}

void forest_deliver(struct forest *forest) {
    forest->eager = !forest->task->catching_up && forest_backlog(forest) == 0;
    deliver_all(forest);
}

size_t forest_backlog(const struct forest *forest) {
    size_t shards = 0;
    for (enum shelf_name name = 0; name < SHELVES; name++)
        shards += forest->shelves[name].unfinished;
    return shards;
}

/* The next unfinished shard from the shelf's cursor on. NULL if all such must wait for a commit. */
static struct shard *next_unfinished(struct forest *forest, const struct shelf *shelf) {
    size_t first = shelf_place(shelf, forest->cursors[shelf->name]);
    for (size_t i = 0; i < shelf->entries.count; i++) {
        struct shard *shard = shelf->entries.items[(first + i) % shelf->entries.count].shard;
        if (shard->sealed || !(shard->has_mail || shard->has_unreported)) continue;
        if (!shard->loaded && forest->commits < shard->rests_until &&
            shard->mail_bytes < shard->snapshot_bytes)
            continue;
        forest->cursors[shelf->name] = shard->lowest;
        return shard;
    }
    return NULL;
}

/* Each shelf feeds the next, so one is finished before the next is begun. */
void forest_work(struct forest *forest) {
    if (forest->task->catching_up) return;
    forest->eager = false;
    struct shelf *shelf = forest->shelves;
    while (shelf < forest->shelves + SHELVES - 1 && shelf->unfinished == 0) shelf++;
    for (size_t bytes = 0; bytes < WORK_SLICE_BYTES && has_allowance(forest);) {
        struct shard *shard = next_unfinished(forest, shelf);
        if (!shard) break;
        bytes += shard->snapshot_bytes + shard->mail_bytes + 1;
        touch(forest, shelf, shard);
        size_t due = shard->due.count;
        serve(forest, shelf, shard, true, !forest->cache_full);
        if (shard->loaded) forest->spent_bytes += (shard->due.count - due) * PUBLISHED_BYTES_GUESS;
    }
    deliver_all(forest);
}

void forest_store(struct forest *forest) {
    for (enum shelf_name name = 0; name < SHELVES; name++)
        VEC_EACH (shard, &forest->touched[name])
            if ((*shard)->loaded) store_shard(forest, &forest->shelves[name], *shard, false);
    for (enum shelf_name name = 0; name < SHELVES; name++) {
        VEC_EACH (shard, &forest->touched[name]) {
            shard_store_mail(&forest->store, &forest->shelves[name], *shard);
            (*shard)->touched = (*shard)->sealed = false;
        }
        forest->touched[name].count = 0;
    }
}

size_t forest_cache_bytes(const struct forest *forest) {
    size_t bytes = 0;
    for (enum shelf_name name = 0; name < SHELVES; name++)
        bytes += forest->shelves[name].memory_bytes;
    /* Letters that wait are copied several times on their way to the store and back, and a cache
     * that cannot hold the backfill gains little from its size, so it makes room for them. */
    return forest->cache_full && forest_backlog(forest) ? 2 * bytes : bytes;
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
    if (keep_bytes < forest_cache_bytes(forest)) {
        forest->cache_full = true;
        evict(forest, keep_bytes);
    }
    forest->commits++;
    renew_allowance(forest, keep_bytes);
}
