#include "cli/evaluation/trial.h"

#include "events/topics.h"
#include "system/clock.h"

enum { EVENTS_PER_COMMIT = 1 << 18 };

extern const struct operator_type neighbours_operator, rating_router_operator, ratings_operator;

static const struct operator_type *const operators[] = {
    &neighbours_operator, &rating_router_operator, &ratings_operator, NULL};

struct trial *trial_open(const struct options *options, struct workers *workers,
                         struct error *error) {
    struct trial *trial = NEW(struct trial);
    trial->topology = topology_of(operators);
    trial->options = options_copy(options);
    topology_add_options(&trial->topology, &trial->options);
    struct embedded_config config = {&trial->topology, &trial->options, .workers = workers};
    if (options_set(&trial->options, "partitions", "1", error))
        trial->bus = embedded_open(&config, error);
    if (!trial->bus) {
        trial_close(trial);
        return NULL;
    }
    trial->bus->engine.now_ms = clock_wall_ms();
    trial->model = &((struct recommender *)trial->bus->engine.views.items[0].view)->model;
    return trial;
}

void trial_close(struct trial *trial) {
    if (!trial) return;
    embedded_close(trial->bus);
    arena_free(&trial->arena);
    options_free(&trial->options);
    topology_free(&trial->topology);
    free(trial);
}

static void add(struct trial *trial, const struct observation *observed) {
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    event.user = observed->user;
    event.item = observed->item;
    if (!isnan(observed->rating)) event.value_case = KITH__RATING_EVENT__VALUE_RATING;
    event.rating = observed->rating;
    event.deleted = observed->deleted;
    event.hidden = observed->hidden;
    struct record record = {.value = message_pack_in(&trial->arena, &event.base),
                            .time_ms = observed->time_ms,
                            .file = "ratings"};
    embedded_add(trial->bus, &ratings_topic, record);
    trial->uncommitted++;
}

static bool commit_if_due(struct trial *trial, struct error *error) {
    if (trial->uncommitted < EVENTS_PER_COMMIT) return true;
    bool ok = embedded_commit(trial->bus, error);
    arena_reset(&trial->arena);
    trial->uncommitted = 0;
    return ok;
}

bool trial_load(struct trial *trial, const struct observation *events, size_t count,
                struct error *error) {
    trial->bus->engine.catching_up = true;
    for (size_t k = 0; k < count; k++) {
        add(trial, &events[k]);
        if (!commit_if_due(trial, error)) return false;
    }
    embedded_drain(trial->bus);
    return state_ok(&trial->bus->engine.tables->state, error);
}

bool trial_stream(struct trial *trial, const struct observation *events, size_t count,
                  size_t events_per_slice, struct error *error) {
    trial->bus->engine.catching_up = false;
    for (size_t k = 0; k < count; k++) {
        add(trial, &events[k]);
        if ((k + 1) % events_per_slice) continue;
        embedded_drain(trial->bus);
        engine_work(&trial->bus->engine);
        if (!commit_if_due(trial, error)) return false;
    }
    embedded_drain(trial->bus);
    return state_ok(&trial->bus->engine.tables->state, error);
}

bool trial_settle(struct trial *trial, struct error *error) {
    return embedded_settle(trial->bus, error);
}

void trial_list_ratings(const struct trial *trial, struct dataset *ratings) {
    const struct model *model = trial->model;
    for (uint32_t user = 0; user < model->histories.count; user++) {
        for (uint32_t place = 0; place < model->histories.items[user].count; place++) {
            struct fact fact = history_fact(&model->histories.items[user], place);
            if (fact_rates(fact))
                dataset_add(ratings,
                            (struct observation){matrix_id(&model->matrix, USERS, user),
                                                 matrix_id(&model->matrix, ITEMS, fact.subject),
                                                 fact.rating, .time_ms = fact.time_ms});
        }
    }
}
