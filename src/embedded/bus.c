#include "embedded/bus.h"

#include "runtime/settings.h"

enum {
    /* More slices than threads, so that an uneven one does not leave a thread idle. */
    INPUT_TASKS_PER_WORKER = 4,
    WORK_SLICES_PER_COMMIT = 200,
};

/* A consumed topic and its tasks, which stand together in engine.tasks. */
struct lane {
    const struct topic *topic;
    size_t first_task, task_count;
    VEC(struct record) queued;
};

static struct lane *lane_of(struct embedded *bus, const struct topic *topic) {
    struct lane *lane = bus->lanes.items;
    while (lane < bus->lanes.items + bus->lanes.count && lane->topic != topic) lane++;
    INVARIANT(lane < bus->lanes.items + bus->lanes.count);
    return lane;
}

static void start_engine(struct embedded *bus) {
    struct engine *engine = &bus->engine;
    bus->position = tables_number(engine->tables, "position");
    engine_open(engine);
    VEC_EACH (lane, &bus->lanes) {
        lane->queued.count = 0;
        lane->first_task = engine->tasks.count;
        lane->task_count = lane->topic->kind == TOPIC_INPUT
                               ? (engine->workers->count - 1) * INPUT_TASKS_PER_WORKER + 1
                               : topology_partitions(engine->topology, lane->topic,
                                                     engine->tables->state.partitions);
        for (uint32_t partition = 0; partition < lane->task_count; partition++)
            engine_start(engine, lane->topic, partition);
    }
}

static bool agree_settings(struct embedded *bus, struct error *error) {
    struct tables *tables = bus->engine.tables;
    if (tables_note(tables, "cluster", &tables->arena).data)
        return FAIL(error, "it follows a Kafka cluster; give --brokers, or another directory");
    Kith__Settings *settings =
        settings_agree(tables->settings, bus->config.options, &tables->arena, error);
    if (!settings) return false;
    if (!tables->settings && bus->config.hash_seed) settings->hash_seed = bus->config.hash_seed;
    /* They are stored with the first commit, so a run that fails before that fixes nothing. */
    if (settings != tables->settings) tables_put_settings(tables, settings);
    return true;
}

struct embedded *embedded_open(const struct embedded_config *config, struct error *error) {
    struct embedded *bus = NEW(struct embedded);
    bus->config = *config;
    VEC_EACH (topic, &config->topology->topics) {
        if ((*topic)->kind == TOPIC_INPUT || (*topic)->kind == TOPIC_ROUTED)
            VEC_PUSH(&bus->lanes, (struct lane){.topic = *topic});
        if (topic_is_output(*topic) && !topics_include(config->outputs, *topic))
            VEC_PUSH(&bus->unwanted, *topic);
    }
    VEC_PUSH(&bus->unwanted, NULL);

    const char *folder = config->folder ? config->folder : "in memory";
    struct tables *tables = tables_open(folder, config->folder ? STORE_DURABLE : STORE_TEMPORARY,
                                        config->options, error);
    bus->engine = (struct engine){.topology = config->topology,
                                  .tables = tables,
                                  .workers = config->workers,
                                  .unwanted = bus->unwanted.items,
                                  .observer = config->observer,
                                  .health = {.restored = true, .knows_lag = true}};
    if (tables && agree_settings(bus, error)) {
        start_engine(bus);
        if (state_ok(&tables->state, error)) return bus;
    }
    if (tables) error_prefix(error, "state directory %s", folder);
    embedded_close(bus);
    return NULL;
}

void embedded_close(struct embedded *bus) {
    if (!bus) return;
    engine_close(&bus->engine);
    tables_close(bus->engine.tables);
    VEC_EACH (lane, &bus->lanes) VEC_FREE(&lane->queued);
    VEC_FREE(&bus->lanes);
    VEC_FREE(&bus->unwanted);
    free(bus);
}

void embedded_add(struct embedded *bus, const struct topic *input, struct record record) {
    struct lane *lane = lane_of(bus, input);
    record.position = bus->position++;
    VEC_PUSH(&lane->queued, record);
}

void embedded_reject(struct embedded *bus, const struct record *record, const char *reason) {
    task_reject(&bus->engine.tasks.items[0]->task, record, "%s", reason);
}

/* Consecutive slices go to consecutive tasks, so the routed records keep the input's order. */
static void share_out_input(struct embedded *bus) {
    VEC_EACH (lane, &bus->lanes) {
        for (size_t i = 0; i < lane->queued.count; i++) {
            size_t task = lane->first_task + i * lane->task_count / lane->queued.count;
            VEC_PUSH(&bus->engine.tasks.items[task]->inbox, lane->queued.items[i]);
        }
        lane->queued.count = 0;
    }
}

static struct running_task *addressee(void *argument, const struct outgoing *sent) {
    struct embedded *bus = argument;
    return bus->engine.tasks.items[lane_of(bus, sent->topic)->first_task + sent->partition];
}

void embedded_drain(struct embedded *bus) {
    share_out_input(bus);
    engine_process(&bus->engine, addressee, bus);
}

bool embedded_commit(struct embedded *bus, struct error *error) {
    struct engine *engine = &bus->engine;
    embedded_drain(bus);
    if (!engine_prepare(engine, error)) return false;
    engine_store_rows(engine);
    tables_put_number(engine->tables, "position", bus->position);
    if (!tables_write(engine->tables, error)) return false;
    VEC_EACH (running, &engine->tasks)
        VEC_EACH (record, &(*running)->prepared.staged)
            if (topic_is_output(record->topic)) bus->config.on_output(bus->config.argument, record);
    engine_committed(engine);
    return state_ok(&engine->tables->state, error);
}

bool embedded_settle(struct embedded *bus, struct error *error) {
    embedded_drain(bus);
    bus->engine.catching_up = false;
    do {
        for (int slice = 0; slice < WORK_SLICES_PER_COMMIT && engine_work(&bus->engine);) slice++;
        if (!embedded_commit(bus, error)) return false;
    } while (engine_backlog(&bus->engine));
    return true;
}

void embedded_restart(struct embedded *bus) {
    engine_close(&bus->engine);
    start_engine(bus);
}

bool embedded_guess(struct embedded *bus, const char *name, const char *value,
                    struct error *error) {
    struct tables *tables = bus->engine.tables;
    if (!options_set(bus->config.options, name, value, error)) return false;
    tables_put_settings(tables, settings_with(tables->settings, name, value, true, &tables->arena));
    return true;
}
