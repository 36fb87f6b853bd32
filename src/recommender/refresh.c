#include "recommender/refresh.h"

#include "recommender/similarity.h"

enum {
    /* In visits to a rating. Urgent rows and the sweep get this much each. */
    SLICE_COST = 2 << 20,
    /* Urgent rows start with this much spent while a crowd of raters waits for lists, and so does
     * the sweep while urgent rows use up theirs. Neither ever starves. */
    CROWDED_HEAD_COST = SLICE_COST - SLICE_COST / 4,
    CROWD_RATERS = 100,
    /* An item's row is urgent 2^GROWTH_BITS times for each doubling of its ratings. */
    GROWTH_BITS = 2,
    NODES_PER_TURN = 32,
    /* With more waiting than these, it is a backfill, whose raters wait for the sweep. */
    BURST_RATERS_MAX = 8192,
};

enum { PHASE_USER_ROWS = BIAS_PASSES, PHASE_ITEM_ROWS, PHASES };

struct row_job {
    enum axis axis;
    uint32_t node;
    bool urgent, changed;
    struct cells row;
};

void refresh_init(struct refresh *refresh, struct model *model, struct state *state) {
    *refresh =
        (struct refresh){model, state, .duties = NEW_ARRAY(struct duties, state->partitions)};
}

void refresh_free(struct refresh *refresh) {
    free(refresh->duties);
    VEC_FREE(&refresh->tasks);
    VEC_EACH (taste, &refresh->tastes) taste_close(*taste);
    VEC_FREE(&refresh->tastes);
    worklist_free(&refresh->urgent[USERS]);
    worklist_free(&refresh->urgent[ITEMS]);
    VEC_FREE(&refresh->row_versions);
    companies_free(&refresh->companies);
    VEC_FREE(&refresh->jobs);
}

void refresh_join(struct refresh *refresh, struct task *task) {
    refresh->duties[task->partition].task = task;
    VEC_PUSH(&refresh->tasks, task);
    while (refresh->tastes.count < task->workers->count)
        VEC_PUSH(&refresh->tastes, taste_open(refresh->model));
    if (matrix_size(&refresh->model->matrix, USERS) || matrix_size(&refresh->model->matrix, ITEMS))
        refresh_all(refresh);
}

void refresh_leave(struct refresh *refresh, struct task *task) {
    struct duties *duties = &refresh->duties[task->partition];
    worklist_free(&duties->changed[USERS]);
    worklist_free(&duties->changed[ITEMS]);
    worklist_free(&duties->raters);
    worklist_free(&duties->reweighed);
    worklist_free(&duties->affected);
    *duties = (struct duties){0};
    size_t kept = 0;
    VEC_EACH (other, &refresh->tasks)
        if (*other != task) refresh->tasks.items[kept++] = *other;
    refresh->tasks.count = kept;
}

uint32_t refresh_partition(const struct refresh *refresh, enum axis axis, uint32_t node) {
    struct bytes id = bytes_of(matrix_id(&refresh->model->matrix, axis, node));
    return state_partition(refresh->state, state_hash(refresh->state, id));
}

/* NULL if the node is another instance's. */
static struct duties *duties_for(const struct refresh *refresh, enum axis axis, uint32_t node) {
    struct duties *duties = &refresh->duties[refresh_partition(refresh, axis, node)];
    return duties->task ? duties : NULL;
}

static size_t waiting_raters(const struct refresh *refresh) {
    size_t count = 0;
    VEC_EACH (task, &refresh->tasks)
        count += worklist_count(&refresh->duties[(*task)->partition].raters);
    return count;
}

static bool is_mere_burst(const struct refresh *refresh) {
    return refresh->has_swept && refresh->wants_lists && waiting_raters(refresh) < BURST_RATERS_MAX;
}

void refresh_soon(struct refresh *refresh, uint32_t user, uint32_t item, bool catching_up) {
    if (catching_up && !is_mere_burst(refresh)) return;
    worklist_add(&refresh->urgent[USERS], user);
    /* Under load, the list should not wait in two queues one after the other. */
    if (refresh->wants_lists) worklist_add(&duties_for(refresh, USERS, user)->raters, user);
    if (item == NAME_NONE) return;
    uint32_t raters = matrix_profile(&refresh->model->matrix, ITEMS, item)->count;
    if (raters && raters >> __builtin_ctz(raters) < 2U << GROWTH_BITS)
        worklist_add(&refresh->urgent[ITEMS], item);
}

const struct company *refresh_kept_company(const struct refresh *refresh, uint32_t user) {
    return companies_find(&refresh->companies, user, refresh_company_age(refresh, user));
}

static enum axis phase_axis(int phase) {
    if (phase < BIAS_PASSES) return bias_pass_axis(phase);
    return phase == PHASE_USER_ROWS ? USERS : ITEMS;
}

size_t refresh_backlog(const struct refresh *refresh, const struct task *task) {
    if (task != refresh->tasks.items[0]) return 0;
    size_t backlog = refresh->wanted + refresh->sweeping + worklist_count(&refresh->urgent[USERS]) +
                     worklist_count(&refresh->urgent[ITEMS]);
    for (int phase = PHASE_USER_ROWS; phase < PHASES; phase++) {
        uint32_t nodes = matrix_size(&refresh->model->matrix, phase_axis(phase));
        if (refresh->wanted) backlog += nodes;
        if (refresh->sweeping && phase >= refresh->phase)
            backlog += nodes - (phase == refresh->phase ? refresh->cursor : 0);
    }
    return backlog;
}

static void compute_row(void *argument, size_t index, size_t worker) {
    const struct refresh *refresh = argument;
    const struct model *model = refresh->model;
    struct row_job *job = &refresh->jobs.items[index];
    struct taste *scratch = refresh->tastes.items[worker];
    if (model->paper) return;
    similarity_row(&model->matrix, &model->biases, job->axis, job->node,
                   matrix_cells(&model->matrix, job->axis, job->node),
                   job->axis == USERS ? USER_ROW_SIZE : ITEM_ROW_SIZE, &scratch->totals,
                   &scratch->best);
    const struct scored *entries = scratch->best.kept.items;
    size_t count = scratch->best.kept.count;
    job->changed = !row_matches(weights_row(&model->weights, job->axis, job->node), entries, count,
                                &scratch->totals);
    if (job->changed) job->row = row_create(entries, count);
}

static void call_for_lists(struct refresh *refresh, uint32_t rater) {
    if (!refresh->wants_lists) return;
    struct duties *own = duties_for(refresh, USERS, rater);
    if (!worklist_has(&own->raters, rater)) worklist_add(&own->reweighed, rater);
    struct cells row = weights_row(&refresh->model->weights, USERS, rater);
    for (uint32_t k = 0; k < row.count; k++) {
        struct duties *duties = duties_for(refresh, USERS, row.others[k]);
        if (duties) worklist_add(&duties->affected, row.others[k]);
    }
}

static void run_jobs(struct refresh *refresh, struct workers *workers) {
    workers_for(workers, refresh->jobs.count, compute_row, refresh);
    VEC_EACH (job, &refresh->jobs) {
        if (job->changed) {
            model_set_weights(refresh->model, job->axis, job->node, job->row);
            worklist_add(&duties_for(refresh, job->axis, job->node)->changed[job->axis], job->node);
        }
        if (job->axis != USERS) continue;
        while (refresh->row_versions.count <= job->node) VEC_PUSH(&refresh->row_versions, 0);
        refresh->row_versions.items[job->node] += job->changed;
        if (job->urgent) call_for_lists(refresh, job->node);
    }
    refresh->jobs.count = 0;
}

/* Returns the cost. */
static size_t add_job(struct refresh *refresh, enum axis axis, uint32_t node, bool urgent) {
    enum { PASSING_COST = 64 };
    if (!duties_for(refresh, axis, node)) return PASSING_COST;
    VEC_PUSH(&refresh->jobs, (struct row_job){axis, node, .urgent = urgent});
    return refresh->model->paper ? PASSING_COST
                                 : similarity_cost(&refresh->model->matrix, axis, node);
}

struct bias_slice {
    struct refresh *refresh;
    uint32_t first;
};

static void pass_biases(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct bias_slice *slice = argument;
    struct refresh *refresh = slice->refresh;
    uint32_t node = slice->first + (uint32_t)index * NODES_PER_TURN, end = node + NODES_PER_TURN;
    for (; node < end && node < refresh->cursor; node++)
        biases_pass(&refresh->model->biases, &refresh->model->matrix, refresh->phase, node);
}

/* Goes on with the current phase until the slice has cost enough. */
static size_t sweep_on(struct refresh *refresh, size_t cost, struct workers *workers) {
    const struct matrix *matrix = &refresh->model->matrix;
    enum axis axis = phase_axis(refresh->phase);
    bool rows = refresh->phase >= BIAS_PASSES;
    struct bias_slice slice = {refresh, refresh->cursor};
    for (; refresh->cursor < matrix_size(matrix, axis) && cost < SLICE_COST; refresh->cursor++)
        cost += rows ? add_job(refresh, axis, refresh->cursor, false)
                     : matrix_profile(matrix, axis, refresh->cursor)->count + 16;
    if (rows)
        run_jobs(refresh, workers);
    else
        workers_for(workers, (refresh->cursor - slice.first + NODES_PER_TURN - 1) / NODES_PER_TURN,
                    pass_biases, &slice);
    if (refresh->cursor < matrix_size(matrix, axis)) return cost;

    refresh->cursor = 0;
    if (++refresh->phase == BIAS_PASSES) model_derive_rest(refresh->model, workers);
    if (refresh->phase == PHASES) {
        refresh->sweeping = false;
        refresh->has_swept = true;
        refresh->era++;
    }
    return cost;
}

void refresh_work(struct refresh *refresh, struct workers *workers) {
    size_t cost = waiting_raters(refresh) > CROWD_RATERS ? CROWDED_HEAD_COST : 0;
    for (enum axis axis = USERS; axis <= ITEMS; axis++)
        while (worklist_count(&refresh->urgent[axis]) && cost < SLICE_COST)
            cost += add_job(refresh, axis, (uint32_t)worklist_take(&refresh->urgent[axis]), true);
    run_jobs(refresh, workers);

    if (!refresh->sweeping && refresh->wanted) {
        refresh->sweeping = true;
        refresh->wanted = false;
        refresh->phase = 0;
    }
    cost = cost < SLICE_COST ? 0 : CROWDED_HEAD_COST;
    while (refresh->sweeping && cost < SLICE_COST) cost = sweep_on(refresh, cost, workers);
}
