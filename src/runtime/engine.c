#include "runtime/engine.h"

#include "runtime/budget.h"
#include "system/priority.h"

static void *view_of(struct engine *engine, const struct view_type *type) {
    VEC_EACH (open, &engine->views)
        if (open->type == type) return open->view;
    return NULL;
}

void engine_open(struct engine *engine) {
    for (const struct operator_type *const *type = engine->topology->operators; *type; type++) {
        const struct view_type *view = (*type)->view;
        if (!view || view_of(engine, view)) continue;
        void *opened = view->loads_itself ? view->open(&engine->tables->state)
                                          : tables_load_view(engine->tables, view);
        VEC_PUSH(&engine->views, (struct open_view){view, opened});
    }
    engine->is_open = true;
    engine->backfill = (struct backfill){0};
    if (engine->observer) engine->observer->opened(engine->observer->argument, engine->tables);
}

void engine_close(struct engine *engine) {
    if (engine->observer && engine->is_open) engine->observer->closing(engine->observer->argument);
    engine->is_open = false;
    while (engine->tasks.count) engine_stop(engine, engine->tasks.items[engine->tasks.count - 1]);
    VEC_FREE(&engine->tasks);
    VEC_EACH (open, &engine->views) open->type->close(open->view);
    VEC_FREE(&engine->views);
}

struct running_task *engine_start(struct engine *engine, const struct topic *input,
                                  uint32_t partition) {
    struct running_task *running = NEW(struct running_task);
    running->task = (struct task){.input = input,
                                  .partition = partition,
                                  .state = &engine->tables->state,
                                  .now_ms = engine->now_ms,
                                  .commit_bytes_max = budget_commit_bytes_min(engine),
                                  .unwanted = engine->unwanted};
    for (const struct operator_type *const *type = engine->topology->operators; *type; type++) {
        if ((*type)->input != input) continue;
        VEC_PUSH(&running->operators, (struct running_operator){.type = *type});
        running->has_view |= (*type)->view != NULL;
    }
    running->task.workers = running->has_view ? engine->workers : &workers_alone;
    VEC_EACH (op, &running->operators)
        if (op->type->open)
            op->self = op->type->open(&running->task, view_of(engine, op->type->view));
    VEC_PUSH(&engine->tasks, running);
    return running;
}

void engine_stop(struct engine *engine, struct running_task *running) {
    size_t kept = 0;
    VEC_EACH (other, &engine->tasks)
        if (*other != running) engine->tasks.items[kept++] = *other;
    engine->tasks.count = kept;

    VEC_EACH (op, &running->operators)
        if (op->type->close) op->type->close(op->self);
    VEC_FREE(&running->operators);
    VEC_FREE(&running->inbox);
    VEC_FREE(&running->task.routed);
    VEC_FREE(&running->task.staged);
    VEC_FREE(&running->task.gauges);
    arena_free(&running->task.arena);
    VEC_FREE(&running->prepared.staged);
    arena_free(&running->prepared.arena);
    free(running);
}

struct round {
    struct weighed_task {
        struct running_task *running;
        size_t weight;
    } * tasks;
    void (*step)(struct running_task *running);
};

static int heaviest_first(const void *left, const void *right) {
    const struct weighed_task *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void take_step(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct round *round = argument;
    round->step(round->tasks[index].running);
}

/* Steps each task that has some weight, and returns how many. The heaviest start first, so that
 * the threads finish together. */
static size_t run_round(struct engine *engine, size_t (*weigh)(const struct running_task *running),
                        void (*step)(struct running_task *running)) {
    struct round round = {NEW_ARRAY(struct weighed_task, engine->tasks.count), step};
    size_t side_by_side = 0, alone = 0;
    engine->rounds++;
    VEC_EACH (running, &engine->tasks) {
        (*running)->task.now_ms = engine->now_ms;
        (*running)->task.round = engine->rounds;
        (*running)->task.catching_up = engine->catching_up;
        (*running)->task.backfilling = engine->catching_up || engine->backfill.is_on;
        size_t weight = weigh(*running);
        if (weight && (*running)->has_view) {
            step(*running);
            priority_offer_core();
            alone++;
        } else if (weight) {
            round.tasks[side_by_side++] = (struct weighed_task){*running, weight};
        }
    }
    qsort(round.tasks, side_by_side, sizeof *round.tasks, heaviest_first);
    workers_for(engine->workers, side_by_side, take_step, &round);
    free(round.tasks);
    return side_by_side + alone;
}

static size_t inbox_size(const struct running_task *running) {
    return running->inbox.count + running->has_worked;
}

static void process_inbox(struct running_task *running) {
    VEC_EACH (op, &running->operators)
        if (running->has_worked && op->type->after_work) op->type->after_work(op->self);
    running->has_worked = false;
    if (running->inbox.count == 0) return;
    for (size_t i = 0; i < running->inbox.count; i++) {
        VEC_EACH (op, &running->operators)
            if (op->type->on_record) op->type->on_record(op->self, &running->inbox.items[i]);
        priority_offer_core_at(i);
    }
    VEC_EACH (op, &running->operators)
        if (op->type->after_batch) op->type->after_batch(op->self);
    if (running->task.input->kind == TOPIC_INPUT)
        running->unprepared_inputs += running->inbox.count;
    running->inbox.count = 0;
}

static size_t backlog_of(const struct running_operator *op) {
    return op->type->backlog ? op->type->backlog(op->self) : 0;
}

size_t engine_task_backlog(const struct running_task *running) {
    size_t backlog = 0;
    VEC_EACH (op, &running->operators) backlog += backlog_of(op);
    return backlog;
}

size_t engine_backlog(const struct engine *engine) {
    size_t backlog = 0;
    VEC_EACH (running, &engine->tasks) backlog += engine_task_backlog(*running);
    return backlog;
}

static void work_slice(struct running_task *running) {
    VEC_EACH (op, &running->operators)
        if (backlog_of(op)) op->type->work(op->self);
    running->has_worked = true;
}

static size_t work_at_hand(const struct running_task *running) {
    return running->task.work_waits ? 0 : engine_task_backlog(running);
}

bool engine_work(struct engine *engine) {
    return run_round(engine, work_at_hand, work_slice) > 0;
}

bool engine_wants_commit(const struct engine *engine) {
    VEC_EACH (running, &engine->tasks)
        if ((*running)->task.work_waits == FOR_COMMIT) return true;
    return false;
}

bool engine_work_is_awaited(const struct engine *engine) {
    VEC_EACH (running, &engine->tasks)
        VEC_EACH (op, &(*running)->operators)
            if (op->type->is_awaited && op->type->is_awaited(op->self)) return true;
    return false;
}

static bool deliver(struct engine *engine, engine_addressee *addressee, void *argument) {
    bool delivered = false;
    VEC_EACH (sender, &engine->tasks) {
        size_t left = 0;
        VEC_EACH (sent, &(*sender)->task.routed) {
            struct running_task *running = addressee(argument, sent);
            if (running)
                VEC_PUSH(&running->inbox, (struct record){.value = sent->value});
            else
                (*sender)->task.routed.items[left++] = *sent;
        }
        (*sender)->has_sent |= left < (*sender)->task.routed.count;
        delivered |= left < (*sender)->task.routed.count;
        (*sender)->task.routed.count = left;
    }
    return delivered;
}

void engine_process(struct engine *engine, engine_addressee *addressee, void *argument) {
    do run_round(engine, inbox_size, process_inbox);
    while (deliver(engine, addressee, argument));
}

static size_t input_size(const struct running_task *running) {
    return running->task.input->kind == TOPIC_INPUT ? inbox_size(running) : 0;
}

size_t engine_process_inputs(struct engine *engine) {
    run_round(engine, input_size, process_inbox);
    size_t bytes = 0;
    VEC_EACH (running, &engine->tasks)
        if ((*running)->task.input->kind == TOPIC_INPUT)
            bytes += (*running)->task.routed_bytes + (*running)->task.staged_bytes;
    return bytes;
}

static size_t likely_writes(const struct running_task *running) {
    return 1 + budget_cache_bytes(running);
}

static void stage_writes(struct running_task *running) {
    INVARIANT(!running->has_worked);
    struct task *task = &running->task;
    size_t sent = task->routed.count;
    VEC_EACH (op, &running->operators)
        if (op->type->before_commit) op->type->before_commit(op->self);
    INVARIANT(task->routed.count == sent && !running->prepared.staged.count);
    if (!sent && !task->staged.count) arena_reset(&task->arena);
    struct arena spare = running->prepared.arena;
    running->prepared = (struct prepared){task->staged, task->arena, running->unprepared_inputs};
    task->arena = spare;
    task->staged = (outgoing_list){0};
    task->staged_bytes = task->routed_bytes = running->unprepared_inputs = 0;
}

bool engine_prepare(struct engine *engine, struct error *error) {
    run_round(engine, likely_writes, stage_writes);
    budget_choose_logging(engine);
    return state_ok(&engine->tables->state, error);
}

void engine_store_rows(struct engine *engine) {
    VEC_EACH (running, &engine->tasks)
        VEC_EACH (row, &(*running)->prepared.staged)
            if (topic_is_table(row->topic))
                tables_put(engine->tables, row->topic, row->partition, row->key, row->value);
}

static bool holds_view(const struct running_task *running, const struct view_type *view) {
    VEC_EACH (op, &running->operators)
        if (op->type->view == view) return true;
    return false;
}

static void show_row(const struct open_view *open, const struct outgoing *row) {
    if (topics_include(open->type->tables, row->topic))
        open->type->apply(open->view, row->topic, row->partition, row->key, row->value);
}

static void observe(const struct engine *engine, const struct outgoing *record) {
    if (engine->observer && record->topic->kind != TOPIC_STATE)
        engine->observer->record(engine->observer->argument, record);
}

void engine_report(struct engine *engine) {
    if (!engine->observer) return;
    engine->health.catching_up = engine->catching_up;
    engine->health.backlog = engine_backlog(engine);
    engine->observer->report(engine->observer->argument, &engine->health, engine);
}

void engine_committed(struct engine *engine) {
    uint64_t earlier_inputs = engine->health.input_records;
    VEC_EACH (running, &engine->tasks) {
        struct prepared *prepared = &(*running)->prepared;
        VEC_EACH (open, &engine->views)
            if (!holds_view(*running, open->type))
                VEC_EACH (row, &prepared->staged) show_row(open, row);
        VEC_EACH (record, &prepared->staged) {
            engine->health.rejected_records += record->topic == &rejected_topic;
            observe(engine, record);
        }
        engine->health.input_records += prepared->inputs;
        (*running)->has_sent = false;
        (*running)->task.work_waits = FOR_NOTHING;
        if (!engine->catching_up && !(*running)->inbox.count) VEC_FREE(&(*running)->inbox);
        VEC_FREE(&prepared->staged);
        arena_reset(&prepared->arena);
    }
    budget_share_out(engine, engine->health.input_records > earlier_inputs);
    engine->health.commits++;
    engine_report(engine);
}

void engine_follow_row(struct engine *engine, const struct topic *table, uint32_t partition,
                       struct bytes key, struct bytes value) {
    struct outgoing row = {table, partition, key, value};
    tables_put(engine->tables, table, partition, key, value);
    VEC_EACH (open, &engine->views) show_row(open, &row);
    observe(engine, &row);
}
