/* Decides when a shard gets its letters: at once if it is cached or may be, and otherwise when
 * they repay reading it, or when there is time. */
#include "forest/context.h"
#include "forest/forest.h"
#include "forest/totals.h"

enum {
    /* A shard that the cache has no room for is read once its letters are this many times its
     * size. Reading then costs a fixed amount for each letter, however large the forest is. */
    MAIL_TO_SHARD_RATIO = 12,
    /* At this many times, it is read even by a commit that has done enough. Its letters must all
     * fit in memory at once, and shards late in the order would otherwise never have their turn. */
    OVERDUE_MAIL_RATIO = 16,
    /* Letters this many times its size would log more changes than its snapshot is worth. */
    REWRITE_MAIL_RATIO = 2,
    /* While others finish a backfill, letters trickle in at every commit. A shard that was read for
     * them and dropped again waits, unless they come to its own size or have ceased. */
    REST_COMMITS = 16,
    QUIET_COMMITS = 3,
    /* Under live traffic a shelf may never be finished. The next must have its turn all the same.
     */
    PASSES_PER_TURN = 3,
    WORK_SLICE_BYTES = 512 << 10,
    PUBLISHED_BYTES_GUESS = 1000,
};

static bool has_allowance(const struct forest *forest) {
    return forest->spent_bytes + forest->task->staged_bytes < forest->allowance_bytes;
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
    }
    VEC_FREE(&shard->due);
    size_t pieces = 1;
    if (shard->unlogged ||
        (shard_wants_rewrite(&forest->store, shard) && (seal || has_allowance(forest))))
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

static size_t full_bytes(const struct forest *forest, const struct shard *shard) {
    size_t usual = forest->store.shard_bytes;
    return shard->snapshot_bytes > usual ? shard->snapshot_bytes : usual;
}

/* Applies all of a shard's letters, reading it first if need be. It stays cached if `keep`. */
static void serve(struct forest *forest, struct shelf *shelf, struct shard *shard, bool sweep,
                  bool keep) {
    bool was_loaded = shard->loaded;
    keep |= was_loaded;
    if (!was_loaded) {
        shard_load(shelf, shard);
        shard_collect_mail(&forest->store, shelf, shard);
        if (!keep) forest->spent_bytes += shard->inbox.size / 4;
    }
    /* Nothing will commit, and the letters would not fit what was read. */
    if (atomic_load(&shelf->state->failed)) shard->inbox.size = 0;
    shard->unlogged |= shard->inbox.size > REWRITE_MAIL_RATIO * full_bytes(forest, shard);
    shard_deliver(forest, shelf, shard);
    while (sweep && shard->unreported) {
        shard_sweep(forest, shelf, shard);
        shard_deliver(forest, shelf, shard);
    }
    /* Only now, because its mail may have made it several times larger. */
    if (keep && !was_loaded) forest->spent_bytes += shard->memory_bytes / 4;
    if (!keep) store_shard(forest, shelf, shard, true);
}

static void consider(struct forest *forest, struct shelf *shelf, struct shard *shard) {
    touch(forest, shelf, shard);
    if (shard->inbox.size == 0) return;
    if (shard->loaded) {
        serve(forest, shelf, shard, false, true);
        return;
    }
    shard_count_mail(shelf, shard);
    size_t waiting_bytes = shard->mail_bytes + shard->inbox.size;
    bool keep = has_allowance(forest) && (forest->eager || !forest->cache_full);
    bool repays = has_allowance(forest)
                      ? waiting_bytes >= MAIL_TO_SHARD_RATIO * shard->snapshot_bytes
                      : waiting_bytes >= OVERDUE_MAIL_RATIO * full_bytes(forest, shard);
    /* A hub's shard cannot split, so those multiples could be any size. */
    repays |= waiting_bytes > forest->mail_bytes_max && waiting_bytes > shard->snapshot_bytes;
    if (!shard->sealed && (keep || repays))
        serve(forest, shelf, shard, false, keep);
    else
        shard_set_flags(shelf, shard, true, shard->has_unreported);
}

static int lowest_first(const void *left, const void *right) {
    const struct shard *a = *(struct shard *const *)left, *b = *(struct shard *const *)right;
    return key_before(b->lowest, a->lowest) - key_before(a->lowest, b->lowest);
}

/* Shards take turns in the order of their keys, which keeps a host's changes together. */
static void deliver_on_shelf(struct forest *forest, struct shelf *shelf) {
    sort_own_letters(forest);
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

void forest_pass_on(struct forest *forest) {
    ledger_flush(forest);
    deliver_on_shelf(forest, &forest->shelves[SHELF_PAGES]);
    credits_send(forest, forest->task->backfilling && forest->shelves[SHELF_PAGES].unfinished);
    for (enum shelf_name name = SHELF_PAGES + 1; name < SHELVES; name++)
        deliver_on_shelf(forest, &forest->shelves[name]);
    outbox_flush(&forest->outbox);
    totals_send(forest->task, &forest->total, &forest->minutes);
}

void forest_deliver(struct forest *forest) {
    forest->eager = !forest->task->catching_up && forest_backlog(forest) == 0;
    forest_pass_on(forest);
}

static bool is_resting(const struct forest *forest, const struct shard *shard) {
    return forest->task->backfilling && !shard->loaded && forest->commits < shard->rests_until &&
           forest->commits < forest->last_letter_commit + QUIET_COMMITS &&
           shard->mail_bytes < shard->snapshot_bytes;
}

/* The next unfinished shard from the shelf's cursor on. NULL if all such must wait for a commit. */
static struct shard *next_unfinished(struct forest *forest, const struct shelf *shelf) {
    size_t first = shelf_place(shelf, forest->cursors[shelf->name]);
    for (size_t place = first; place < first + shelf->entries.count; place++) {
        struct shard *shard = shelf->entries.items[place % shelf->entries.count].shard;
        if (shard->sealed || !(shard->has_mail || shard->has_unreported) ||
            is_resting(forest, shard))
            continue;
        forest->passes += place >= shelf->entries.count;
        forest->cursors[shelf->name] = shard->lowest;
        return shard;
    }
    return NULL;
}

static void pass_turn(struct forest *forest) {
    forest->turn = (forest->turn + 1) % SHELVES;
    forest->passes = 0;
}

/* Each shelf feeds the later ones, so one is finished before the next is begun. */
static struct shelf *shelf_in_turn(struct forest *forest) {
    while (forest->shelves[forest->turn].unfinished == 0 ||
           (forest->passes > PASSES_PER_TURN && !forest->task->backfilling)) {
        pass_turn(forest);
    }
    return &forest->shelves[forest->turn];
}

/* Returns the bytes that it has read, which end soon after `bytes_max`. */
static size_t work_on_shelf(struct forest *forest, struct shelf *shelf, size_t bytes_max) {
    size_t bytes = 0;
    for (struct shard *shard;
         bytes < bytes_max && has_allowance(forest) && (shard = next_unfinished(forest, shelf));) {
        bytes += shard->snapshot_bytes + shard->mail_bytes + 1;
        touch(forest, shelf, shard);
        size_t due = shard->due.count;
        serve(forest, shelf, shard, true, !forest->cache_full);
        if (shard->loaded) forest->spent_bytes += (shard->due.count - due) * PUBLISHED_BYTES_GUESS;
        forest->has_worked = true;
    }
    return bytes;
}

void forest_work(struct forest *forest) {
    forest->eager = false;
    size_t bytes = 0;
    while (forest_backlog(forest) && bytes < WORK_SLICE_BYTES) {
        struct shelf *shelf = shelf_in_turn(forest);
        bytes += work_on_shelf(forest, shelf, WORK_SLICE_BYTES - bytes);
        if (shelf->unfinished) break;
        /* Live traffic would give it more to do before the next slice. */
        if (!forest->task->backfilling) pass_turn(forest);
        forest_pass_on(forest);
    }
    if (bytes == 0) forest->task->work_waits = forest->has_worked ? FOR_COMMIT : FOR_TIME;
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
    credits_store(forest);
}
