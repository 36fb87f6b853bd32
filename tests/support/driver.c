#include "support/driver.h"

#include "operators/all.h"
#include "support/test.h"

static void keep_output(void *argument, const struct outgoing *record) {
    struct driver *driver = argument;
    struct outgoing kept = *record;
    kept.key = arena_copy(&driver->arena, kept.key);
    if (kept.value.data) kept.value = arena_copy(&driver->arena, kept.value);
    VEC_PUSH(&driver->outputs, kept);
}

static void open_bus(struct driver *driver) {
    struct error error;
    driver->bus = embedded_open(&driver->config, &error);
    REQUIRE(driver->bus, "%s", error.text);
    driver->bus->engine.now_ms = DRIVER_NOW_MS;
    driver->state = &driver->bus->engine.tables->state;
}

static void set_options(struct driver *driver, const char *settings) {
    char *rest = arena_text(&driver->arena, bytes_of(settings));
    for (char *value; (value = strtok_r(rest, " ", &rest));) {
        const char *name = strsep(&value, "=");
        struct error error;
        REQUIRE(options_set(&driver->options, name, value ? value : "true", &error), "%s",
                error.text);
    }
}

struct driver *driver_open(const struct operator_type *const *operators, const char *settings) {
    struct driver *driver = NEW(struct driver);
    driver->topology = topology_of(operators ? operators : all_operators);
    topology_add_options(&driver->topology, &driver->options);
    set_options(driver, settings);
    VEC_EACH (topic, &driver->topology.topics) VEC_PUSH(&driver->wanted, *topic);
    VEC_PUSH(&driver->wanted, NULL);
    driver->config = (struct embedded_config){.topology = &driver->topology,
                                              .options = &driver->options,
                                              .hash_seed = 1,
                                              .workers = &workers_alone,
                                              .outputs = driver->wanted.items,
                                              .on_output = keep_output,
                                              .argument = driver};
    open_bus(driver);
    return driver;
}

void driver_close(struct driver *driver) {
    embedded_close(driver->bus);
    VEC_FREE(&driver->outputs);
    VEC_FREE(&driver->wanted);
    options_free(&driver->options);
    topology_free(&driver->topology);
    arena_free(&driver->arena);
    free(driver);
}

void driver_send(struct driver *driver, const ProtobufCMessage *event) {
    driver_send_bytes(driver, topology_input_for(&driver->topology, event->descriptor),
                      message_pack_in(&driver->arena, event));
}

void driver_send_bytes(struct driver *driver, const struct topic *input, struct bytes value) {
    if (value.data) value = arena_copy(&driver->arena, value);
    embedded_add(driver->bus, input,
                 (struct record){.value = value, .time_ms = driver->bus->engine.now_ms});
}

void driver_commit(struct driver *driver) {
    struct error error;
    REQUIRE(embedded_commit(driver->bus, &error), "%s", error.text);
}

void driver_begin_commit(struct driver *driver) {
    struct error error;
    embedded_drain(driver->bus);
    REQUIRE(engine_prepare(&driver->bus->engine, &error), "%s", error.text);
}

void driver_end_commit(struct driver *driver) {
    struct error error;
    engine_store_rows(&driver->bus->engine);
    REQUIRE(tables_write(driver->bus->engine.tables, &error), "%s", error.text);
    engine_committed(&driver->bus->engine);
}

void driver_settle(struct driver *driver) {
    struct error error;
    REQUIRE(embedded_settle(driver->bus, &error), "%s", error.text);
}

void driver_crash(struct driver *driver) {
    embedded_restart(driver->bus);
}

void *driver_latest(struct driver *driver, const struct topic *output, struct bytes key) {
    for (size_t i = driver->outputs.count; i-- > 0;) {
        const struct outgoing *record = &driver->outputs.items[i];
        if (record->topic != output || !bytes_equal(record->key, key)) continue;
        if (!record->value.data) return NULL;
        return message_unpack(&driver->arena, output->message, record->value);
    }
    return NULL;
}

size_t driver_count(const struct driver *driver, const struct topic *output) {
    size_t count = 0;
    VEC_EACH (record, &driver->outputs) count += record->topic == output;
    return count;
}
