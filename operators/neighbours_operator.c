/* Keeps the similarity rows of one partition's users and items. */
#include "recommender/rows.h"
#include "recommender/view.h"

struct neighbours {
    struct task *task;
    struct refresh *refresh;
};

static void *neighbours_open(struct task *task, void *view) {
    struct neighbours *self = NEW(struct neighbours);
    *self = (struct neighbours){task, &((struct recommender *)view)->refresh};
    refresh_join(self->refresh, task);
    return self;
}

static size_t neighbours_backlog(const void *argument) {
    const struct neighbours *self = argument;
    return refresh_backlog(self->refresh, self->task);
}

static void neighbours_work(void *argument) {
    struct neighbours *self = argument;
    refresh_work(self->refresh, self->task->workers);
}

static void neighbours_before_commit(void *argument) {
    struct neighbours *self = argument;
    struct buffer scratch = {0};
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        struct worklist *changed = &self->refresh->duties[self->task->partition].changed[axis];
        while (worklist_count(changed))
            rows_put_weights(self->task, self->refresh->model, axis,
                             (uint32_t)worklist_take(changed), &scratch);
    }
    buffer_free(&scratch);
}

static void neighbours_close(void *argument) {
    struct neighbours *self = argument;
    refresh_leave(self->refresh, self->task);
    free(self);
}

const struct operator_type neighbours_operator = {
    .name = "neighbours",
    .input = &by_user_topic,
    .writes = TOPICS(&user_weights_table, &item_weights_table),
    .view = &recommender_view,
    .open = neighbours_open,
    .backlog = neighbours_backlog,
    .work = neighbours_work,
    .before_commit = neighbours_before_commit,
    .close = neighbours_close,
};
