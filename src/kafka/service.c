#include "kafka/service.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "cluster/session.h"
#include "kafka/member.h"
#include "system/clock.h"
#include "system/entropy.h"
#include "system/log.h"

enum {
    PAUSE_MS_MIN = 100,
    PAUSE_MS_MAX = 5000,
    HEALTHY_SESSION_S = 30,
    LOOK_SOON_S = 2,
    LOOK_LATER_S = 10,
    OWNERLESS_LOOKS_MAX = 3
};

struct service {
    const struct service_config *config;
    struct tables *tables;
    char instance[17];
    bool has_connected;
    int ownerless_looks;
    double slots_due_s;
    struct health health;
};

/* Stored before its first use: a transaction that it leaves open is ended by its next start. */
static bool name_instance(struct service *service, struct error *error) {
    uint64_t number = tables_number(service->tables, "instance");
    if (number == 0) {
        number = entropy_draw();
        tables_put_number(service->tables, "instance", number);
    }
    snprintf(service->instance, sizeof service->instance, "%016" PRIx64, number);
    return tables_write(service->tables, error);
}

/* A slot moves in two rebalances, and its old owner starts the second. If that one restarts in
 * between, the group takes it back without a rebalance, and the slot stays with nobody. Only
 * our own return can cause that, so we look from joining until all is seen to be well. */
static bool check_slots(struct service *service, struct deployment *deployment,
                        struct error *error) {
    struct group_facts group;
    bool is_clear =
        admin_describe_live_group(deployment->kafka, &group, &(struct error){0}) && group.stable;
    bool ownerless =
        is_clear &&
        group.assigned < admin_find_topic(&deployment->topics, &slots_topic)->partitions;
    service->slots_due_s = clock_steady_s() + (ownerless  ? LOOK_SOON_S
                                               : is_clear ? INFINITY
                                                          : LOOK_LATER_S);
    service->ownerless_looks += ownerless;
    return service->ownerless_looks < OWNERLESS_LOOKS_MAX ||
           FAIL(error, "the group has left partitions without an owner");
}

static enum outcome step_until_stopped(struct service *service, struct session *session,
                                       struct deployment *deployment) {
    double check_every_s = fmax(
        kafka_number(deployment->kafka, "topic.metadata.refresh.interval.ms") / 1e3, LOOK_SOON_S);
    struct error *error = &session->client->error;
    service->ownerless_looks = 0;
    service->slots_due_s = clock_steady_s() + LOOK_SOON_S;
    TRY(session_open(session));
    for (double check_due_s = clock_steady_s() + check_every_s; !*service->config->stop;) {
        TRY(session_step(session));
        bool slots_due = session->has_joined && clock_steady_s() >= service->slots_due_s;
        bool topics_due = clock_steady_s() >= check_due_s;
        if (slots_due || topics_due) TRY(session_close_transaction(session));
        if (slots_due && !check_slots(service, deployment, error)) return OUTCOME_RESTART;
        if (!topics_due) continue;
        check_due_s = clock_steady_s() + check_every_s;
        /* The next session says what happened to it, and stops if that matters. */
        if (deployment_topics_changed(deployment)) {
            error_set(error, "a topic was deleted, recreated or enlarged");
            return OUTCOME_RESTART;
        }
    }
    return session_commit(session);
}

static enum outcome run_session(struct service *service, struct deployment *deployment,
                                struct error *error) {
    const struct service_config *config = service->config;
    struct client *client = member_open(deployment, service->instance, error);
    if (!client) return deployment->kafka->failure;
    log_info("instance %s is joining the group %s", service->instance,
             options_text(config->options, "prefix"));
    struct session session = {.client = client,
                              .instance = service->instance,
                              .address = config->address,
                              .engine = {.topology = config->topology,
                                         .tables = service->tables,
                                         .workers = config->workers,
                                         .observer = config->observer,
                                         .health = service->health}};
    enum outcome outcome = step_until_stopped(service, &session, deployment);
    *error = client->error;
    /* Leaving is the one way to make the group rebalance. */
    member_close(client, outcome != OUTCOME_RESTART || *config->stop ||
                             service->ownerless_looks == OWNERLESS_LOOKS_MAX);
    service->health = session.engine.health;
    session_close(&session);
    return outcome;
}

static enum outcome connect_and_run(struct service *service, struct error *error) {
    const struct service_config *config = service->config;
    struct kafka kafka;
    struct deployment deployment = {0};
    bool connected = kafka_connect(&kafka, config->options, error);
    service->has_connected |= connected;
    if (connected) kafka_log_warnings();
    bool joined = connected && deployment_open(&deployment, &kafka, config->topology, error) &&
                  deployment_join(&deployment, service->tables, config->options, error);
    enum outcome outcome = !joined ? kafka.failure
                           : name_instance(service, error)
                               ? run_session(service, &deployment, error)
                               : OUTCOME_FATAL;
    deployment_close(&deployment);
    kafka_close(&kafka);
    /* Brokers that have never answered are more likely mistyped than down. */
    return service->has_connected ? outcome : OUTCOME_FATAL;
}

bool service_run(const struct service_config *config, struct error *error) {
    struct service service = {
        config, .tables = tables_open(config->folder, STORE_WRITE, config->options, error)};
    if (!service.tables) return false;
    enum outcome outcome = OUTCOME_RESTART;
    for (int pause_ms = PAUSE_MS_MIN; outcome == OUTCOME_RESTART && !*config->stop;) {
        double started_s = clock_steady_s();
        outcome = connect_and_run(&service, error);
        if (outcome != OUTCOME_RESTART) break;
        log_warning("%s; going back to the last commit", error->text);
        if (clock_steady_s() - started_s > HEALTHY_SESSION_S) pause_ms = PAUSE_MS_MIN;
        for (int paused_ms = 0; paused_ms < pause_ms && !*config->stop; paused_ms += PAUSE_MS_MIN)
            usleep(PAUSE_MS_MIN * 1000);
        pause_ms = 2 * pause_ms < PAUSE_MS_MAX ? 2 * pause_ms : PAUSE_MS_MAX;
    }
    tables_close(service.tables);
    return outcome != OUTCOME_FATAL;
}
