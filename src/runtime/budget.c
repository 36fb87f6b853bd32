#include "runtime/budget.h"

#include "runtime/engine.h"
#include "system/resident.h"

enum { CODE_BYTES = 64 << 20, BATCH_BYTES_PER_PIECE = 14 << 10, COMMIT_BYTES_PER_PIECE = 6 << 10 };

static size_t memory_of(const struct options *options) {
    return (size_t)options_int(options, "memory");
}

static size_t between(size_t least, size_t wanted, size_t most) {
    return wanted < least ? least : wanted < most ? wanted : most;
}

/* Of deferred work, which also adds a row for each piece of the backlog. */
static size_t commit_bytes(const struct state *state, size_t backlog) {
    size_t memory = memory_of(state->options);
    return between(memory / 64, backlog * COMMIT_BYTES_PER_PIECE, memory / 32);
}

size_t budget_commit_bytes_min(const struct engine *engine) {
    return commit_bytes(&engine->tables->state, 0) / engine->tables->state.partitions;
}

static size_t cache_bytes_of(const struct running_operator *op) {
    return op->type->cache_bytes ? op->type->cache_bytes(op->self) : 0;
}

size_t budget_cache_bytes(const struct running_task *running) {
    size_t bytes = 0;
    VEC_EACH (op, &running->operators) bytes += cache_bytes_of(op);
    return bytes;
}

/* The work of a task with a view is in memory, and costs neither cache nor large commits. */
static size_t stored_backlog(const struct running_task *running) {
    return running->has_view ? 0 : engine_task_backlog(running);
}

/* A batch adds a row for each piece of the backlog, so it grows until those rows are cheap. */
size_t budget_batch_bytes(const struct engine *engine) {
    size_t wanted = 0, memory = memory_of(engine->tables->state.options);
    VEC_EACH (running, &engine->tasks) wanted += stored_backlog(*running) * BATCH_BYTES_PER_PIECE;
    return between(memory / 256, wanted, memory / 32);
}

static size_t room_for_caches(struct engine *engine) {
    struct state *state = &engine->tables->state;
    size_t memory = memory_of(state->options), room = (memory - CODE_BYTES) / 2;
    const struct observer *observer = engine->observer;
    size_t viewed = observer ? observer->memory_bytes(observer->argument) : 0;
    VEC_EACH (open, &engine->views)
        if (open->type->memory_bytes) viewed += open->type->memory_bytes(open->view);
    if (viewed > memory / 4 * 3)
        state_fail(state,
                   "the ratings and graphs that every instance holds have grown to %zu MiB, and no "
                   "longer fit --memory; run again with --memory %zuM or more",
                   viewed >> 20, viewed >> 19);
    return viewed < room - room / 8 ? room - viewed : room / 8;
}

void budget_choose_logging(struct engine *engine) {
    struct error error;
    if (!store_set_logging(engine->tables->store,
                           !(engine->backfill.has_overflowed && engine->can_replay), &error))
        state_fail(&engine->tables->state, "%s", error.text);
}

void budget_share_out(struct engine *engine, bool had_input) {
    const struct state *state = &engine->tables->state;
    size_t cached = 0, backlog = 0, room = room_for_caches(engine);
    VEC_EACH (running, &engine->tasks) {
        cached += budget_cache_bytes(*running);
        backlog += stored_backlog(*running);
    }
    struct backfill *backfill = &engine->backfill;
    bool had_overflowed = backfill->has_overflowed;
    backfill_note(backfill,
                  (struct backfill_signs){engine->catching_up, had_input, engine->has_received,
                                          backlog > 0, cached},
                  memory_of(state->options));
    /* A backfill that outgrows a small cache is about as quick without any, so the caches then go
     * back to what live traffic had made them. */
    if (backfill->has_overflowed && backfill->live_cache_bytes < room)
        room = backfill->live_cache_bytes;

    double share = cached > room ? (double)room / (double)cached : 1;
    size_t least = budget_commit_bytes_min(engine);
    VEC_EACH (running, &engine->tasks) {
        struct task *task = &(*running)->task;
        size_t earned =
            backlog ? commit_bytes(state, backlog) * stored_backlog(*running) / backlog : 0;
        task->commit_bytes_max = earned > least ? earned : least;
        task->backfilling = backfill->is_on;
        VEC_EACH (op, &(*running)->operators)
            if (op->type->after_commit)
                op->type->after_commit(op->self, (size_t)(share * (double)cache_bytes_of(op)));
    }
    budget_choose_logging(engine);
    /* Either end of a large backfill frees much that the next phase could not reuse. */
    if (had_overflowed && !backfill->has_overflowed) tables_discard(engine->tables);
    resident_trim(backfill->has_overflowed == had_overflowed ? memory_of(state->options) / 4 * 3
                                                             : 0);
}
