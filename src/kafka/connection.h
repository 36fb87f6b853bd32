/* A way into a Kafka cluster, with the user's settings. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "base/options.h"
#include "cluster/client.h"

/* --brokers, --prefix, --topic, --kafka-property and --broker-timeout. */
extern const struct option_spec kafka_options[];

/* A routed page with all its links may be twice the size of its event. */
#define KAFKA_RECORD_BYTES_MAX "33554432"

/* The wait for an answer that only saves time. */
enum { HASTE_MS = 500 };

struct kafka {
    const struct options *options;
    /* A consumer outside any group, to read from chosen offsets. */
    rd_kafka_t *reader;
    /* For administration: the reader, or a borrowed client whose requests wait behind no fetch. */
    rd_kafka_t *asker;
    char *cluster_id;
    int timeout_ms;
    /* Lines INPUT=NAME, from --topic or the stored settings. The deployment owns them. */
    const char *renamings;
    /* What the last failed call asks of a service, and the last complaint about a connection. */
    enum outcome failure;
    struct error trouble;
    bool refused;
};

/* Returns once a broker has answered. Close it whether or not that happens. */
MUST_USE bool kafka_connect(struct kafka *kafka, const struct options *options,
                            struct error *error);
void kafka_close(struct kafka *kafka);
/* From now on, for a service. A command that ends by itself reports only what made it fail. */
void kafka_log_warnings(void);

struct kafka_property {
    const char *name, *value;
    /* kith is only right with this value, so the user may not give another. */
    bool fixed;
};

/* `properties` ends with {0}. `prepare`, if given, may set callbacks, which get `kafka`. */
rd_kafka_t *kafka_open_handle(struct kafka *kafka, rd_kafka_type_t type,
                              const struct kafka_property *properties,
                              void (*prepare)(rd_kafka_conf_t *conf), struct error *error);

/* Has a client learn the brokers and its topics now, and not when a timer of its own fires. */
void kafka_renew_metadata(rd_kafka_t *handle);

/* The value in use of a numeric property. */
double kafka_number(const struct kafka *kafka, const char *property);

struct topic_name {
    char text[256];
};

/* PREFIX.name, unless --topic gives another. */
struct topic_name kafka_name(const struct kafka *kafka, const char *name);

/* Records why a call failed, and whether trying again could help. Returns false. */
bool kafka_fail(struct kafka *kafka, rd_kafka_resp_err_t code, const char *detail,
                struct error *error);

/* Whether a NAME=VALUE property holds a password or key. */
bool kafka_property_is_secret(const char *property);
