/* Publishes the top items of one partition's users: raters first, then their neighbours, and all
 * others in a sweep that goes round until it has seen each since the model last changed. */
#include "recommender/list.h"
#include "recommender/view.h"

enum {
    LISTS_PER_SLICE = 32,
    TELLING_RATINGS = 8, /* each of a newcomer's first ones changes who is similar */
};

struct recommendations {
    struct task *task;
    struct refresh *refresh;
    struct duties *duties;
    uint32_t list_size;

    uint64_t era;
    uint32_t cursor, unseen; /* among all users, of whom only the owned ones take time */
    struct map pending;      /* by user: the list to commit, or NULL for a tombstone */
    struct arena pending_arena;

    struct list_job {
        uint32_t user;
        bool is_hurried, changed;
        Kith__Recommendations *list;
    } jobs[LISTS_PER_SLICE];
    size_t job_count, jobs_per_turn;
    struct arena *arenas; /* by worker */
};

/* A user who was erased just before a crash may be known from nothing but the list. */
static bool note_published(void *argument, struct bytes user, struct bytes list) {
    (void)list;
    struct recommendations *self = argument;
    uint32_t node = model_node(self->refresh->model, USERS, user);
    /* Lists that will not be kept up must not stay behind, with ids that may be erased. */
    if (!self->refresh->wants_lists) map_put(&self->pending, node);
    refresh_all(self->refresh);
    return true;
}

static void *recommendations_open(struct task *task, void *view) {
    struct recommendations *self = NEW(struct recommendations);
    self->task = task;
    self->refresh = &((struct recommender *)view)->refresh;
    self->duties = &self->refresh->duties[task->partition];
    self->list_size = (uint32_t)options_int(task->state->options, "list-size");
    self->refresh->wants_lists = task_wants(task, &recommendations_topic);
    self->era = self->refresh->era;
    self->arenas = NEW_ARRAY(struct arena, task->workers->count);
    state_scan(task->state, &lists_table, task->partition, bytes_of(""), note_published, self);
    return self;
}

static uint32_t user_count(const struct recommendations *self) {
    return matrix_size(&self->refresh->model->matrix, USERS);
}

static size_t recommendations_backlog(const void *argument) {
    const struct recommendations *self = argument;
    if (!self->refresh->wants_lists) return 0;
    uint32_t unseen = self->era == self->refresh->era ? self->unseen : user_count(self);
    uint32_t partitions = self->task->state->partitions;
    return worklist_count(&self->duties->raters) + worklist_count(&self->duties->reweighed) +
           worklist_count(&self->duties->affected) + (unseen + partitions - 1) / partitions;
}

/* With --model paper, one slice may take longer than a commit can wait. */
static bool recommendations_is_awaited(const void *argument) {
    const struct recommendations *self = argument;
    return !self->refresh->model->paper && worklist_count(&self->duties->raters) > 0;
}

static const Kith__Recommendations *published(const struct recommendations *self, uint32_t user,
                                              struct arena *arena) {
    const union map_value *pending = map_find(&self->pending, user);
    if (pending) return pending->pointer;
    return state_get(self->task->state, &lists_table, self->task->partition,
                     bytes_of(matrix_id(&self->refresh->model->matrix, USERS, user)),
                     &kith__recommendations__descriptor, arena);
}

/* A rater's first new list makes do with the company that the rating was scored with. */
static void focus(const struct recommendations *self, struct taste *taste,
                  const struct list_job *job) {
    const struct company *kept =
        job->is_hurried ? refresh_kept_company(self->refresh, job->user) : NULL;
    uint32_t ratings = matrix_profile(&taste->model->matrix, USERS, job->user)->count;
    if (kept && (kept->source == KITH__SUPPORT__SOURCE__CIRCLE ||
                 (kept->members.count && ratings > TELLING_RATINGS)))
        taste_focus_with(taste, job->user, kept);
    else
        taste_focus(taste, job->user);
}

static void compute_lists(void *argument, size_t turn, size_t worker) {
    struct recommendations *self = argument;
    struct taste *taste = self->refresh->tastes.items[worker];
    struct arena *arena = &self->arenas[worker];
    struct list_job *jobs = self->jobs + turn * self->jobs_per_turn;
    uint32_t users[DENSE_BATCH] = {0};
    size_t count = 0;
    for (; count < self->jobs_per_turn && jobs + count < self->jobs + self->job_count; count++)
        users[count] = jobs[count].user;
    taste_expect(taste, users, count);
    for (struct list_job *job = jobs; job < jobs + count; job++) {
        focus(self, taste, job);
        job->list = list_for_focus(taste, self->list_size, arena);
        job->changed =
            !list_matches(published(self, job->user, arena), job->list, taste->model->matrix.scale);
    }
}

static void add_jobs_from(struct recommendations *self, struct worklist *users, size_t most) {
    for (; most && worklist_count(users); most--)
        self->jobs[self->job_count++] = (struct list_job){
            .user = (uint32_t)worklist_take(users), .is_hurried = users == &self->duties->raters};
}

static void add_sweep_jobs(struct recommendations *self, size_t most) {
    if (self->era != self->refresh->era) self->unseen = user_count(self);
    self->era = self->refresh->era;
    for (; self->unseen && self->job_count < most; self->unseen--) {
        self->cursor = (self->cursor + 1) % user_count(self);
        if (refresh_partition(self->refresh, USERS, self->cursor) == self->task->partition)
            self->jobs[self->job_count++] = (struct list_job){.user = self->cursor};
    }
}

/* A copy that borrows nothing, as the model may change before the commit. */
static void *keep(struct recommendations *self, Kith__Recommendations *list) {
    if (!list) return NULL;
    list->time_ms = self->task->now_ms;
    return message_unpack(&self->pending_arena, list->base.descriptor,
                          message_pack_in(&self->arenas[0], &list->base));
}

static void recommendations_work(void *argument) {
    struct recommendations *self = argument;
    struct model *model = self->refresh->model;
    struct workers *workers = self->task->workers;
    self->job_count = 0;
    /* Longer slices take time from the weights, so only a crowd of raters gets them. */
    bool is_crowded = !model->paper && worklist_count(&self->duties->raters) > DENSE_BATCH;
    size_t most = is_crowded ? LISTS_PER_SLICE : DENSE_BATCH;
    /* Each kind keeps a place, so that none starves. */
    add_jobs_from(self, &self->duties->raters, most - 3);
    add_jobs_from(self, &self->duties->reweighed, most - 2 - self->job_count);
    add_jobs_from(self, &self->duties->affected, (most - self->job_count) / 2);
    add_sweep_jobs(self, most);

    if (model->paper) paper_update(model->paper, &model->matrix, workers);
    self->jobs_per_turn = model->paper ? DENSE_BATCH : 1;
    workers_for(workers, (self->job_count + self->jobs_per_turn - 1) / self->jobs_per_turn,
                compute_lists, self);
    for (struct list_job *job = self->jobs; job < self->jobs + self->job_count; job++)
        if (job->changed) map_put(&self->pending, job->user)->pointer = keep(self, job->list);
    for (size_t worker = 0; worker < workers->count; worker++) arena_reset(&self->arenas[worker]);
}

static void recommendations_before_commit(void *argument) {
    struct recommendations *self = argument;
    MAP_EACH (slot, &self->pending) {
        struct bytes user =
            bytes_of(matrix_id(&self->refresh->model->matrix, USERS, (uint32_t)slot->key));
        task_put(self->task, &lists_table, user, slot->value.pointer);
        task_put(self->task, &recommendations_topic, user, slot->value.pointer);
        if (!slot->value.pointer) model_loosen(self->refresh->model, USERS, (uint32_t)slot->key);
    }
    map_clear(&self->pending);
    arena_reset(&self->pending_arena);
}

/* A list is withdrawn under its user's id, which must therefore outlast it. */
static bool has_list(void *argument, uint32_t user) {
    struct recommendations *self = argument;
    const struct refresh *refresh = self->refresh;
    uint32_t partition = refresh_partition(refresh, USERS, user);
    return refresh->duties[partition].task &&
           state_get(refresh->state, &lists_table, partition,
                     bytes_of(matrix_id(&refresh->model->matrix, USERS, user)),
                     &kith__recommendations__descriptor, &self->arenas[0]);
}

static void recommendations_after_commit(void *argument, size_t keep_bytes) {
    (void)keep_bytes;
    struct recommendations *self = argument;
    model_forget(self->refresh->model, has_list, self);
    arena_reset(&self->arenas[0]);
}

static void recommendations_close(void *argument) {
    struct recommendations *self = argument;
    for (size_t worker = 0; worker < self->task->workers->count; worker++)
        arena_free(&self->arenas[worker]);
    free(self->arenas);
    map_free(&self->pending);
    arena_free(&self->pending_arena);
    free(self);
}

const struct operator_type recommendations_operator = {
    .name = "recommendations",
    .input = &by_user_topic,
    .writes = TOPICS(&lists_table, &recommendations_topic),
    .options = OPTION_TABLES(list_options),
    .view = &recommender_view,
    .open = recommendations_open,
    .backlog = recommendations_backlog,
    .work = recommendations_work,
    .is_awaited = recommendations_is_awaited,
    .before_commit = recommendations_before_commit,
    .after_commit = recommendations_after_commit,
    .close = recommendations_close,
};
