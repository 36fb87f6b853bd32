/* Keeps the facts of one partition's users, and predicts each new rating before it is learnt.
 *
 * The newest event wins. A user's events arrive in the order of their input positions, so of two
 * with the same time, the one that arrives later wins. */
#include "events/event.h"
#include "recommender/erasures.h"
#include "recommender/live.h"
#include "recommender/rows.h"

struct ratings {
    struct task *task;
    struct model *model;
    struct refresh *refresh;
    struct live *live;
    struct erasures erasures;
    struct worklist chunks; /* to store: the user in the high half, the chunk in the low */
    struct arena arena;
};

static void *ratings_open(struct task *task, void *argument) {
    struct recommender *view = argument;
    struct ratings *self = NEW(struct ratings);
    *self = (struct ratings){task, &view->model, &view->refresh, .live = live_open(task, view)};
    erasures_open(&self->erasures, task);
    return self;
}

static void put_fact(struct ratings *self, uint32_t user, uint32_t place, struct fact fact) {
    model_put_fact(self->model, user, place, fact);
    worklist_add(&self->chunks, (uint64_t)user << 32 | place / CHUNK_FACTS);
    refresh_all(self->refresh);
}

/* The last fact fills the gap. */
static void drop_fact_until(struct ratings *self, uint32_t user, uint32_t place, int64_t time_ms) {
    const struct history *history = &self->model->histories.items[user];
    if (place >= history->count || history_fact(history, place).time_ms > time_ms) return;
    uint32_t end = history->count - 1;
    struct fact last = history_fact(history, end);
    put_fact(self, user, end, FACT_NONE);
    if (place != end) put_fact(self, user, place, last);
}

static void reject_fact(struct task *task, const Kith__UserRecord *routed, const char *reason) {
    Kith__UserRecord__Kind kind = routed->kind;
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    event.user = routed->user;
    event.item = routed->item;
    event.rating = routed->rating;
    if (kind == KITH__USER_RECORD__KIND__RATE) event.value_case = KITH__RATING_EVENT__VALUE_RATING;
    event.hidden = kind == KITH__USER_RECORD__KIND__HIDE || kind == KITH__USER_RECORD__KIND__UNHIDE;
    event.deleted =
        kind == KITH__USER_RECORD__KIND__UNRATE || kind == KITH__USER_RECORD__KIND__UNHIDE;
    event_default_time(&event.base, routed->time_ms);
    task_reject_event(task, &ratings_topic, &event.base, "%s", reason);
}

static bool has_room_for(struct ratings *self, const Kith__UserRecord *routed) {
    const struct matrix *matrix = &self->model->matrix;
    if (!self->model->paper || matrix_size(matrix, USERS) < PAPER_USERS_MAX ||
        matrix_find(matrix, USERS, bytes_of(routed->user)) != NAME_NONE)
        return true;
    struct error error;
    error_set(&error,
              "--model paper takes at most %d users, as it weighs every pair; the default model "
              "has no such limit",
              PAPER_USERS_MAX);
    if (routed->from_file)
        state_fail(self->task->state, "%s", error.text);
    else
        reject_fact(self->task, routed, error.text);
    return false;
}

static void state_fact(struct ratings *self, const Kith__UserRecord *routed, uint32_t hiding,
                       float rating) {
    if (erasures_cover(&self->erasures, USERS, routed->user, routed->time_ms) ||
        erasures_cover(&self->erasures, ITEMS, routed->item, routed->time_ms) ||
        !has_room_for(self, routed))
        return;
    uint32_t user = model_node(self->model, USERS, bytes_of(routed->user));
    uint32_t item = model_node(self->model, ITEMS, bytes_of(routed->item));
    struct fact fact = {item | hiding, rating, routed->time_ms};
    struct history *history = &self->model->histories.items[user];
    uint32_t place = history_find(history, fact.subject);
    if (place == history->count) {
        if (fact_rates(fact)) live_score(self->live, routed, user, item);
    } else {
        struct fact old = history_fact(history, place);
        if (old.time_ms > fact.time_ms || (old.time_ms == fact.time_ms && old.rating == rating))
            return;
    }
    put_fact(self, user, place, fact);
    refresh_soon(self->refresh, user, item, self->task->catching_up);
}

static void erase_user(struct ratings *self, const Kith__UserRecord *routed) {
    erasures_add(&self->erasures, USERS, routed->user, routed->time_ms);
    uint32_t user = matrix_find(&self->model->matrix, USERS, bytes_of(routed->user));
    if (user == NAME_NONE) return;
    for (uint32_t place = self->model->histories.items[user].count; place-- > 0;)
        drop_fact_until(self, user, place, routed->time_ms);
    refresh_soon(self->refresh, user, NAME_NONE, self->task->catching_up);
}

static void set_title(struct ratings *self, uint32_t item, const char *text, int64_t time_ms) {
    const struct title *old = model_title(self->model, item);
    if (old ? old->time_ms > time_ms : !text) return;
    model_set_title(self->model, item, text, time_ms);
    rows_put_title(self->task, self->model, item);
    self->refresh->era++;
}

static void erase_item(struct ratings *self, const Kith__UserRecord *routed) {
    erasures_add(&self->erasures, ITEMS, routed->item, routed->time_ms);
    uint32_t item = matrix_find(&self->model->matrix, ITEMS, bytes_of(routed->item));
    if (item == NAME_NONE) return;
    uint32_t partition = self->task->partition;
    if (refresh_partition(self->refresh, ITEMS, item) == partition)
        set_title(self, item, NULL, routed->time_ms);
    size_t count;
    uint32_t *users = model_users_of(self->model, item, &count);
    for (const uint32_t *user = users; user < users + count; user++) {
        if (refresh_partition(self->refresh, USERS, *user) != partition) continue;
        struct history *history = &self->model->histories.items[*user];
        drop_fact_until(self, *user, history_find(history, item), routed->time_ms);
        drop_fact_until(self, *user, history_find(history, item | SUBJECT_HIDING), routed->time_ms);
    }
    free(users);
}

static void name_item(struct ratings *self, const Kith__UserRecord *routed) {
    if (!erasures_cover(&self->erasures, ITEMS, routed->item, routed->time_ms))
        set_title(self, model_node(self->model, ITEMS, bytes_of(routed->item)), routed->title,
                  routed->time_ms);
}

static void ratings_on_record(void *argument, const struct record *record) {
    struct ratings *self = argument;
    arena_reset(&self->arena);
    const Kith__UserRecord *routed = state_unpack(self->task->state, &kith__user_record__descriptor,
                                                  record->value, &self->arena);
    if (!routed) return;
    switch (routed->kind) {
    case KITH__USER_RECORD__KIND__RATE: state_fact(self, routed, 0, routed->rating); break;
    case KITH__USER_RECORD__KIND__UNRATE: state_fact(self, routed, 0, NAN); break;
    case KITH__USER_RECORD__KIND__HIDE: state_fact(self, routed, SUBJECT_HIDING, 0); break;
    case KITH__USER_RECORD__KIND__UNHIDE: state_fact(self, routed, SUBJECT_HIDING, NAN); break;
    case KITH__USER_RECORD__KIND__ERASE_USER: erase_user(self, routed); break;
    case KITH__USER_RECORD__KIND__ERASE_ITEM: erase_item(self, routed); break;
    case KITH__USER_RECORD__KIND__TITLE: name_item(self, routed); break;
    case KITH__USER_RECORD__KIND__REQUEST:
        if (routed->request) live_answer(self->live, routed->request, &self->arena);
        break;
    default:
        state_fail(self->task->state, "a routed record is from a newer kith; upgrade this one");
    }
}

static void ratings_after_batch(void *argument) {
    live_after_batch(((struct ratings *)argument)->live);
}

static void ratings_before_commit(void *argument) {
    struct ratings *self = argument;
    struct buffer scratch = {0};
    while (worklist_count(&self->chunks)) {
        uint64_t chunk = worklist_take(&self->chunks);
        rows_put_chunk(self->task, self->model, (uint32_t)(chunk >> 32), (uint32_t)chunk, &scratch);
    }
    buffer_free(&scratch);
    live_before_commit(self->live);
}

static void ratings_close(void *argument) {
    struct ratings *self = argument;
    live_close(self->live);
    erasures_close(&self->erasures);
    worklist_free(&self->chunks);
    arena_free(&self->arena);
    free(self);
}

const struct operator_type ratings_operator = {
    .name = "ratings",
    .input = &by_user_topic,
    .writes =
        TOPICS(&facts_table, &titles_table, &erasures_table, &blend_table, &predictions_topic),
    .options = OPTION_TABLES(scale_options, model_options),
    .view = &recommender_view,
    .open = ratings_open,
    .on_record = ratings_on_record,
    .after_batch = ratings_after_batch,
    .before_commit = ratings_before_commit,
    .close = ratings_close,
};
