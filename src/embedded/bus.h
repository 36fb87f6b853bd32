/* The bus without a broker: records pass between tasks in memory. A commit drains every queue, and
 * is then one batch in the store, with the input position. Outputs follow it. */
#pragma once

#include "runtime/engine.h"

struct embedded_config {
    const struct topology *topology;
    /* From topology_add_options(). They are given the stored values. */
    struct options *options;
    /* NULL keeps the state in memory. */
    const char *folder;
    /* For a new state; 0 draws one. */
    uint64_t hash_seed;
    struct workers *workers;
    /* The outputs to make, NULL-terminated, and who gets each of their records once committed. */
    const struct topic *const *outputs;
    void (*on_output)(void *argument, const struct outgoing *record);
    void *argument;
    const struct observer *observer; /* optional */
};

struct embedded {
    struct embedded_config config;
    /* Set engine.now_ms and engine.catching_up before each commit. */
    struct engine engine;
    uint64_t position;
    VEC(struct lane) lanes;
    VEC(const struct topic *) unwanted;
};

struct embedded *embedded_open(const struct embedded_config *config, struct error *error);
/* Drops whatever is not committed. */
void embedded_close(struct embedded *bus);

/* Queues an input record and gives it its position. Its bytes must last until the commit. */
void embedded_add(struct embedded *bus, const struct topic *input, struct record record);
/* Rejects a part of a file that never became a record. */
void embedded_reject(struct embedded *bus, const struct record *record, const char *reason);

/* Takes the queued records through all operators, without committing. */
void embedded_drain(struct embedded *bus);
/* After a failure, close the bus. */
MUST_USE bool embedded_commit(struct embedded *bus, struct error *error);
/* Commits and works until no backlog remains. */
MUST_USE bool embedded_settle(struct embedded *bus, struct error *error);

/* Drops whatever is not committed, and opens the operators again. */
void embedded_restart(struct embedded *bus);

/* For an option that was not given: stores a value taken from the data, with the next commit.
 * Operators take it up when they restart. */
MUST_USE bool embedded_guess(struct embedded *bus, const char *name, const char *value,
                             struct error *error);
