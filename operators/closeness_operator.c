/* Publishes every host's closeness to each seed whose hash falls in this partition. */
#include "events/event.h"
#include "hosts/publisher.h"

enum { SLICE_HOSTS = 5000 };

static const struct option_spec closeness_options[] = {
    {"closeness-tolerance", OPTION_REAL, "ERROR", "0.01",
     "Relative error of closeness, and the move that is published", .low = 1e-9, .high = 0.5},
    {0},
};

struct closeness {
    struct task *task;
    struct host_view *view;
    struct arena arena;    /* holds the rows */
    struct map rows;       /* this partition of seed_table, by the host's hash */
    struct map publishers; /* by the seed's node */
    bool has_loaded, has_chosen;
    uint64_t seeds_version; /* at the last choice */
};

static bool owns(const struct closeness *self, uint64_t hash) {
    return state_partition(self->task->state, hash) == self->task->partition;
}

static Kith__Seed *row_of(struct closeness *self, struct bytes host) {
    union map_value *slot = map_put(&self->rows, state_hash(self->task->state, host));
    if (!slot->pointer) {
        Kith__Seed *row = slot->pointer = ARENA_ARRAY(&self->arena, Kith__Seed, 1);
        kith__seed__init(row);
        row->host = arena_text(&self->arena, host);
    }
    return slot->pointer;
}

static void put_row(struct closeness *self, const Kith__Seed *row) {
    char hash[sizeof(uint64_t)];
    store_be64(hash, state_hash(self->task->state, bytes_of(row->host)));
    struct bytes key = bytes_at(hash, sizeof hash);
    bool needed = row->configured || row->event != KITH__SEED__EVENT__NO_EVENT;
    task_put(self->task, &seed_table, key, needed ? &row->base : NULL);
    struct buffer packed = {0};
    message_pack(&packed, &row->base);
    host_graph_apply(&self->view->hosts, &seed_table, key,
                     needed ? buffer_bytes(&packed) : TOMBSTONE);
    buffer_free(&packed);
}

static struct publisher *publisher_of(struct closeness *self, uint32_t seed) {
    union map_value *slot = map_put(&self->publishers, seed);
    if (!slot->pointer) {
        struct publisher *publisher = slot->pointer = NEW(struct publisher);
        *publisher = (struct publisher){.task = self->task, .view = self->view, .seed = seed};
    }
    return slot->pointer;
}

static bool load_seed(void *argument, struct bytes key, struct bytes value) {
    struct closeness *self = argument;
    (void)key;
    Kith__Seed *row = state_unpack(self->task->state, &kith__seed__descriptor, value, &self->arena);
    if (row)
        map_put(&self->rows, state_hash(self->task->state, bytes_of(row->host)))->pointer = row;
    return row != NULL;
}

static bool load_published(void *argument, struct bytes key, struct bytes value) {
    (void)key;
    struct closeness *self = argument;
    struct host_graph *hosts = &self->view->hosts;
    const Kith__PublishedCloseness *row = state_unpack(
        self->task->state, &kith__published_closeness__descriptor, value, &hosts->arena);
    if (!row) return false;
    publisher_recall(publisher_of(self, host_graph_node(hosts, row->seed)),
                     host_graph_node(hosts, row->host));
    arena_reset(&hosts->arena);
    return true;
}

/* Stores which seeds --seed-host names, so that other instances and queries see the same choice. */
static void configure(struct closeness *self) {
    struct state *state = self->task->state;
    size_t count;
    char *const *texts = options_list(state->options, "seed-host", &count);
    if (count > SEEDS_MAX) {
        state_fail(state, "--seed-host is given more than the limit of %d times", SEEDS_MAX);
        return;
    }
    struct url_parser *parser = url_parser_open(state->options);
    struct map configured = {0};
    for (size_t i = 0; i < count; i++) {
        struct bytes host;
        if (!seed_parse(parser, texts[i], &host, &(struct error){0})) continue;
        if (owns(self, state_hash(state, host)))
            map_put(&configured, state_hash(state, host))->pointer = row_of(self, host);
    }
    MAP_EACH (slot, &self->rows) {
        Kith__Seed *row = slot->value.pointer;
        if (row->configured == (map_find(&configured, slot->key) != NULL)) continue;
        row->configured = !row->configured;
        put_row(self, row);
    }
    map_free(&configured);
    url_parser_close(parser);
}

static void *closeness_open(struct task *task, void *view) {
    struct closeness *self = NEW(struct closeness);
    self->task = task;
    self->view = view;
    state_scan(task->state, &seed_table, task->partition, bytes_of(""), load_seed, self);
    configure(self);
    return self;
}

static bool supersedes(const Kith__Seed *change, const Kith__Seed *row) {
    return row->event == KITH__SEED__EVENT__NO_EVENT || change->time_ms > row->time_ms ||
           (change->time_ms == row->time_ms && change->position >= row->position);
}

static void refuse_seed(struct task *task, const Kith__Seed *change) {
    Kith__SeedEvent event = KITH__SEED_EVENT__INIT;
    event.seed = change->host;
    event_default_time(&event.base, change->time_ms);
    task_reject_event(task, &seeds_topic, &event.base,
                      "the seed %.100s is beyond the limit of %d seeds", change->host, SEEDS_MAX);
}

static void apply_change(struct closeness *self, const Kith__Seed *change) {
    Kith__Seed *row = row_of(self, bytes_of(change->host));
    if (!supersedes(change, row)) return;
    if (seed_is_chosen(change) && !seed_is_chosen(row) &&
        self->view->hosts.chosen_seeds >= SEEDS_MAX) {
        refuse_seed(self->task, change);
        return;
    }
    row->event = change->event;
    row->time_ms = change->time_ms;
    row->position = change->position;
    put_row(self, row);
}

static void closeness_on_record(void *argument, const struct record *record) {
    struct closeness *self = argument;
    struct arena arena = {0};
    const Kith__Seed *change =
        state_unpack(self->task->state, &kith__seed__descriptor, record->value, &arena);
    if (change) apply_change(self, change);
    arena_free(&arena);
}

static bool choice_is_stale(const struct closeness *self) {
    return !self->has_chosen || self->seeds_version != self->view->hosts.seeds_version;
}

static void choose_seeds(struct closeness *self) {
    const struct options *options = self->task->state->options;
    struct host_graph *hosts = &self->view->hosts;
    int64_t defaults =
        options_given(options, "seed-host") ? 0 : options_int(options, "default-seeds");
    host_list seeds = host_graph_seeds(hosts, (size_t)defaults);
    struct map chosen = {0};
    VEC_EACH (seed, &seeds)
        if (owns(self, hosts->hosts.items[*seed].hash))
            map_put(&chosen, *seed)->pointer = publisher_of(self, *seed);
    MAP_EACH (slot, &self->publishers) {
        struct publisher *publisher = slot->value.pointer;
        bool wanted = map_find(&chosen, slot->key);
        if (wanted && !publisher->watch)
            publisher_start(publisher, options_real(options, "closeness-tolerance"));
        if (!wanted && publisher->watch) publisher_stop(publisher);
    }
    task_gauge(self->task, "seeds", (double)chosen.count);
    self->has_chosen = true;
    self->seeds_version = hosts->seeds_version;
    map_free(&chosen);
    VEC_FREE(&seeds);
}

static size_t closeness_backlog(const void *argument) {
    const struct closeness *self = argument;
    if (!task_wants(self->task, &closeness_topic)) return 0;
    size_t backlog = choice_is_stale(self);
    MAP_EACH (slot, &self->publishers) backlog += publisher_backlog(slot->value.pointer);
    return backlog;
}

static bool takes_turn(const struct closeness *self, uint64_t *last_round) {
    bool is_first = *last_round != self->task->round;
    *last_round = self->task->round;
    return is_first;
}

static void load_some(struct closeness *self) {
    if (!takes_turn(self, &self->view->loading_round) || !host_view_load(self->view)) return;
    state_scan(self->task->state, &published_table, self->task->partition, bytes_of(""),
               load_published, self);
    self->has_loaded = true;
}

static void closeness_work(void *argument) {
    struct closeness *self = argument;
    /* The forests are about to change most of the graph. */
    if (self->task->backfilling && !self->view->hosts.is_built) {
        self->task->work_waits = FOR_TIME;
        return;
    }
    if (!self->has_loaded) {
        load_some(self);
        return;
    }
    if (choice_is_stale(self)) choose_seeds(self);
    if (self->publishers.count == 0) return;
    if (takes_turn(self, &self->view->working_round))
        host_view_work(self->view, self->task->workers);
    size_t hosts_left = SLICE_HOSTS;
    MAP_EACH (slot, &self->publishers)
        hosts_left -= publisher_work(slot->value.pointer, hosts_left);
}

static void closeness_close(void *argument) {
    struct closeness *self = argument;
    MAP_EACH (slot, &self->publishers) {
        publisher_free(slot->value.pointer);
        free(slot->value.pointer);
    }
    map_free(&self->publishers);
    map_free(&self->rows);
    arena_free(&self->arena);
    free(self);
}

const struct operator_type closeness_operator = {
    .name = "closeness",
    .input = &seed_changes_topic,
    .writes = TOPICS(&seed_table, &published_table, &closeness_topic),
    .options = OPTION_TABLES(seed_options, closeness_options, url_options),
    .view = &host_view_type,
    .open = closeness_open,
    .on_record = closeness_on_record,
    .backlog = closeness_backlog,
    .work = closeness_work,
    .close = closeness_close,
};
