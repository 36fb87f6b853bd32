#include "api/models.h"

#include <unistd.h>

#include "recommender/view.h"
#include "system/clock.h"
#include "system/monitor.h"
#include "system/priority.h"

enum {
    QUEUED_BYTES_MAX = 64 << 20,
    /* A copy rests this many times as long as it took to derive. */
    DERIVE_REST = 20,
    TASTES_PER_CORE = 2,
    READER_POLL_US = 100,
};

/* A model with all that it borrows, so that it outlasts the bus's own state. */
struct loaded {
    struct options options;
    struct state state;
    struct recommender *view;
    VEC(struct taste *) idle_tastes;
    size_t tastes;
    bool whole, underived;
    double derive_due_s;
};

struct model_copy {
    atomic_size_t readers;
    struct loaded *loaded;
    uint64_t load, version;
    double changed_s;
    struct monitor taste_monitor;
    size_t tastes_max;
};

struct rows {
    VEC(struct outgoing) all;
    struct arena arena;
    size_t bytes;
};

/* What the thread has yet to take. */
struct changes {
    struct loaded *loaded[2]; /* NULL, or the models that the rows follow */
    VEC(struct rows) commits;
    size_t bytes;
    bool whole;
    double since_s; /* 0 if there is nothing */
};

struct models {
    struct model_copy copies[2];
    atomic_uint front;
    atomic_size_t copy_bytes;
    pthread_t thread;
    struct rows staged;

    struct monitor monitor;
    struct changes queued;
    uint64_t committed, shown, exact;
    double behind_since_s;
    bool closing;
};

/* The loads are spelled out, as gcc 12 reads an atomic subscript like a plain one. */
static struct model_copy *front_of(struct models *models) {
    return models->copies + atomic_load(&models->front);
}

static struct model_copy *back_of(struct models *models) {
    return models->copies + !atomic_load(&models->front);
}

static struct loaded *loaded_open(const struct state *state) {
    struct loaded *loaded = NEW(struct loaded);
    loaded->options = options_copy(state->options);
    loaded->state.options = &loaded->options;
    loaded->state.hash_seed = state->hash_seed;
    loaded->state.partitions = state->partitions;
    loaded->view = recommender_view.open(&loaded->state);
    return loaded;
}

static void loaded_close(struct loaded *loaded) {
    if (!loaded) return;
    VEC_EACH (taste, &loaded->idle_tastes) taste_close(*taste);
    VEC_FREE(&loaded->idle_tastes);
    recommender_view.close(loaded->view);
    options_free(&loaded->options);
    free(loaded);
}

static void loaded_apply(struct loaded *loaded, const struct outgoing *row) {
    recommender_view.apply(loaded->view, row->topic, row->partition, row->key, row->value);
    loaded->underived |= row->topic == &facts_table;
}

static void rows_free(struct rows *rows) {
    VEC_FREE(&rows->all);
    arena_free(&rows->arena);
    rows->bytes = 0;
}

static void changes_free(struct changes *changes) {
    for (size_t i = 0; i < COUNT_OF(changes->loaded); i++) loaded_close(changes->loaded[i]);
    VEC_EACH (rows, &changes->commits) rows_free(rows);
    VEC_FREE(&changes->commits);
    *changes = (struct changes){0};
}

static void apply_changes(struct model_copy *copy, struct changes *changes, size_t turn) {
    if (changes->loaded[turn]) {
        loaded_close(copy->loaded);
        copy->loaded = changes->loaded[turn];
        changes->loaded[turn] = NULL;
        copy->load++;
    }
    VEC_EACH (rows, &changes->commits)
        for (size_t i = 0; i < rows->all.count; i++) {
            loaded_apply(copy->loaded, &rows->all.items[i]);
            priority_offer_core_at(i);
        }
    model_forget(&copy->loaded->view->model, NULL, NULL);
    if (changes->whole && !copy->loaded->whole) copy->loaded->derive_due_s = 0;
    copy->loaded->whole = changes->whole;
}

static void derive_if_due(struct loaded *loaded) {
    double started_s = clock_steady_s();
    if (!loaded->whole || !loaded->underived || started_s < loaded->derive_due_s) return;
    model_derive(&loaded->view->model, &workers_alone);
    double ended_s = clock_steady_s();
    loaded->derive_due_s = ended_s + DERIVE_REST * (ended_s - started_s);
    loaded->underived = false;
}

/* Inside the monitor: waits for changes, or until the back copy can do better than the front. */
static void wait_for_work(struct models *models) {
    const struct loaded *front = front_of(models)->loaded;
    const struct loaded *back = back_of(models)->loaded;
    while (!models->closing && models->queued.since_s == 0) {
        if (!front || !front->whole || !front->underived) {
            monitor_wait(&models->monitor);
            continue;
        }
        double rest_s = back->underived ? back->derive_due_s - clock_steady_s() : 0;
        if (rest_s <= 0) return;
        monitor_wait_until(&models->monitor, monitor_deadline((long)(rest_s * 1000) + 1));
    }
}

static void swap_in(struct models *models, struct changes *changes, uint64_t number) {
    struct model_copy *old = front_of(models), *new = back_of(models);
    apply_changes(new, changes, 0);
    derive_if_due(new->loaded);
    new->version = old->version + 1;
    new->changed_s = clock_steady_s();
    models->copy_bytes = recommender_view.memory_bytes(new->loaded->view);
    models->front = !models->front;

    monitor_enter(&models->monitor);
    models->shown = number;
    if (!new->loaded->underived) {
        models->exact = number;
        models->behind_since_s = models->queued.since_s;
    }
    monitor_wake(&models->monitor);
    monitor_leave(&models->monitor);

    while (old->readers) usleep(READER_POLL_US);
    apply_changes(old, changes, 1);
}

static void *follow(void *argument) {
    struct models *models = argument;
    priority_give_way();
    monitor_enter(&models->monitor);
    for (wait_for_work(models); !models->closing; wait_for_work(models)) {
        struct changes changes = models->queued;
        models->queued = (struct changes){.whole = changes.whole};
        uint64_t number = models->committed;
        monitor_wake(&models->monitor);
        monitor_leave(&models->monitor);
        swap_in(models, &changes, number);
        changes_free(&changes);
        monitor_enter(&models->monitor);
    }
    monitor_leave(&models->monitor);
    return NULL;
}

struct models *models_open(void) {
    struct models *models = NEW(struct models);
    monitor_init(&models->monitor);
    for (size_t i = 0; i < COUNT_OF(models->copies); i++) {
        monitor_init(&models->copies[i].taste_monitor);
        models->copies[i].tastes_max = TASTES_PER_CORE * (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    }
    models->thread = thread_start(follow, models);
    return models;
}

void models_close(struct models *models) {
    monitor_enter(&models->monitor);
    models->closing = true;
    monitor_wake(&models->monitor);
    monitor_leave(&models->monitor);
    pthread_join(models->thread, NULL);
    for (size_t i = 0; i < COUNT_OF(models->copies); i++) loaded_close(models->copies[i].loaded);
    changes_free(&models->queued);
    rows_free(&models->staged);
    free(models);
}

size_t models_memory_bytes(struct models *models) {
    return COUNT_OF(models->copies) * models->copy_bytes;
}

/* Inside the monitor. */
static void announce(struct models *models, bool whole) {
    models->committed++;
    models->queued.whole = whole;
    if (models->queued.since_s == 0) models->queued.since_s = clock_steady_s();
    if (models->behind_since_s == 0) models->behind_since_s = models->queued.since_s;
    monitor_wake(&models->monitor);
}

struct load {
    struct changes changes;
    struct outgoing row;
};

static bool load_row(void *argument, struct bytes key, struct bytes value) {
    struct load *load = argument;
    load->row.key = key;
    load->row.value = value;
    for (size_t i = 0; i < COUNT_OF(load->changes.loaded); i++)
        loaded_apply(load->changes.loaded[i], &load->row);
    return true;
}

void models_load(struct models *models, struct state *state, bool whole) {
    struct load load = {.changes.loaded = {loaded_open(state), loaded_open(state)}};
    for (const struct topic *const *table = recommender_view.tables; *table; table++) {
        load.row.topic = *table;
        for (load.row.partition = 0; load.row.partition < state->partitions; load.row.partition++)
            state_scan(state, *table, load.row.partition, bytes_of(""), load_row, &load);
    }
    rows_free(&models->staged);
    monitor_enter(&models->monitor);
    struct changes outdated = models->queued;
    models->queued = load.changes;
    announce(models, whole);
    monitor_leave(&models->monitor);
    changes_free(&outdated);
    models_await(models);
}

void models_stage(struct models *models, const struct outgoing *row) {
    if (!topics_include(recommender_view.tables, row->topic)) return;
    struct rows *staged = &models->staged;
    struct outgoing kept = {row->topic, row->partition, arena_copy(&staged->arena, row->key),
                            row->value.data ? arena_copy(&staged->arena, row->value) : TOMBSTONE};
    VEC_PUSH(&staged->all, kept);
    staged->bytes += sizeof kept + row->key.size + row->value.size;
}

uint64_t models_commit(struct models *models, bool whole) {
    monitor_enter(&models->monitor);
    if (models->staged.all.count || whole != models->queued.whole) {
        while (models->queued.bytes > QUEUED_BYTES_MAX) monitor_wait(&models->monitor);
        VEC_PUSH(&models->queued.commits, models->staged);
        models->queued.bytes += models->staged.bytes;
        models->staged = (struct rows){0};
        announce(models, whole);
    }
    uint64_t number = models->committed;
    monitor_leave(&models->monitor);
    return number;
}

void models_await(struct models *models) {
    monitor_enter(&models->monitor);
    for (uint64_t wanted = models->committed; models->shown < wanted;)
        monitor_wait(&models->monitor);
    monitor_leave(&models->monitor);
}

struct models_progress models_progress(struct models *models) {
    monitor_enter(&models->monitor);
    double since_s = models->behind_since_s;
    struct models_progress progress = {models->exact, since_s > 0 ? clock_steady_s() - since_s : 0};
    monitor_leave(&models->monitor);
    return progress;
}

bool models_enter(struct models *models, struct model_lease *lease) {
    struct model_copy *copy;
    /* If the copies swap before we are counted, the thread may not have seen us. */
    for (;; copy->readers--) {
        copy = front_of(models);
        copy->readers++;
        if (copy == front_of(models)) break;
    }
    if (!copy->loaded || !copy->loaded->whole) {
        copy->readers--;
        return false;
    }
    *lease = (struct model_lease){&copy->loaded->view->model, copy->load, copy->version,
                                  copy->changed_s, .copy = copy};
    return true;
}

struct taste *models_taste(struct model_lease *lease) {
    if (lease->taste) return lease->taste;
    struct model_copy *copy = lease->copy;
    struct loaded *loaded = copy->loaded;
    monitor_enter(&copy->taste_monitor);
    while (!loaded->idle_tastes.count && loaded->tastes == copy->tastes_max)
        monitor_wait(&copy->taste_monitor);
    if (loaded->idle_tastes.count) {
        lease->taste = loaded->idle_tastes.items[--loaded->idle_tastes.count];
    } else {
        lease->taste = taste_open(lease->model);
        loaded->tastes++;
    }
    monitor_leave(&copy->taste_monitor);
    return lease->taste;
}

void models_leave(struct model_lease *lease) {
    struct model_copy *copy = lease->copy;
    if (lease->taste) {
        monitor_enter(&copy->taste_monitor);
        VEC_PUSH(&copy->loaded->idle_tastes, lease->taste);
        pthread_cond_signal(&copy->taste_monitor.changed);
        monitor_leave(&copy->taste_monitor);
    }
    copy->readers--;
}
