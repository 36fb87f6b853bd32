#include "kafka/connection.h"

#include <stdio.h>

#include "system/clock.h"
#include "system/log.h"

static bool check_name(const char *name, struct error *error) {
    size_t legal =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return (legal > 0 && legal <= 200 && !name[legal]) ||
           FAIL(error, "a name takes up to 200 letters, digits, dots, hyphens and underscores");
}

static bool check_renaming(const char *renaming, struct error *error) {
    const char *equals = strchr(renaming, '=');
    return equals ? check_name(equals + 1, error)
                  : FAIL(error, "it takes INPUT=NAME, such as crawl=pages");
}

/* No message repeats the value, which may be a secret. */
static bool check_property(const char *property, struct error *error) {
    const char *equals = strchr(property, '=');
    if (!equals) return FAIL(error, "it takes NAME=VALUE");
    char complaint[256], *name = memory_text(bytes_at(property, (size_t)(equals - property)));
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_res_t result =
        rd_kafka_conf_set(conf, name, equals + 1, complaint, sizeof complaint);
    if (result != RD_KAFKA_CONF_OK)
        error_set(error, "%s",
                  result == RD_KAFKA_CONF_INVALID && kafka_property_is_secret(property)
                      ? "librdkafka refuses a secret's value"
                      : complaint);
    rd_kafka_conf_destroy(conf);
    free(name);
    return result == RD_KAFKA_CONF_OK;
}

const struct option_spec kafka_options[] = {
    {"brokers", OPTION_TEXT, "LIST", .help = "Kafka brokers, as HOST:PORT with commas between"},
    {"prefix", OPTION_TEXT, "NAME", "kith", "What the names of the topics and the group start with",
     .check = check_name},
    {"topic", OPTION_LIST, "INPUT=NAME", .help = "Use an existing topic in place of PREFIX.INPUT",
     .stored = true, .check = check_renaming},
    {"kafka-property", OPTION_LIST, "NAME=VALUE", .help = "Any librdkafka property", .letter = 'X',
     .check = check_property},
    {"broker-timeout", OPTION_REAL, "SECONDS", "20", "How long to wait for a broker's answer",
     .low = 0.1, .high = 3600},
    {0},
};

bool kafka_property_is_secret(const char *property) {
    static const char *const marks[] = {"password", "secret", "passphrase", "key.pem",
                                        "oauthbearer.config"};
    size_t name_size = strcspn(property, "=");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(property, name_size, marks[i], strlen(marks[i]))) return true;
    return false;
}

enum { SYSLOG_WARNING = 4, SYSLOG_DEBUG = 7 };

/* Not in struct kafka, which a producer that was walked away from outlives. */
static atomic_bool logs_warnings;

void kafka_log_warnings(void) {
    logs_warnings = true;
}

static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *text) {
    (void)handle;
    /* CONFWARN only says that a consumer ignores the producer's properties, and the reverse. */
    if (level == SYSLOG_DEBUG)
        log_info("librdkafka: %s", text);
    else if (logs_warnings && level <= SYSLOG_WARNING && strcmp(facility, "CONFWARN") != 0)
        log_warning("librdkafka: %s", text);
}

static void on_error(rd_kafka_t *handle, int code, const char *reason, void *argument) {
    (void)handle;
    struct kafka *kafka = argument;
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) error_set(&kafka->trouble, "%s", reason);
    kafka->refused |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
}

static bool set(rd_kafka_conf_t *conf, const char *name, const char *value, struct error *error) {
    return rd_kafka_conf_set(conf, name, value, error->text, sizeof error->text) ==
           RD_KAFKA_CONF_OK;
}

static bool set_all(rd_kafka_conf_t *conf, const struct kafka_property *properties, bool fixed,
                    struct error *error) {
    for (; properties->name; properties++)
        if (properties->fixed == fixed && !set(conf, properties->name, properties->value, error))
            return false;
    return true;
}

static bool set_users(rd_kafka_conf_t *conf, const char *property,
                      const struct kafka_property *ours, struct error *error) {
    char *name = memory_text(bytes_of(property)), *value = strchr(name, '=');
    *value++ = '\0';
    while (ours->name && !(ours->fixed && strcmp(ours->name, name) == 0)) ours++;
    bool ok = ours->name && strcmp(ours->value, value) != 0
                  ? FAIL(error, "kith sets %s itself, to keep its guarantees", name)
                  : set(conf, name, value, error);
    free(name);
    return ok;
}

rd_kafka_t *kafka_open_handle(struct kafka *kafka, rd_kafka_type_t type,
                              const struct kafka_property *properties,
                              void (*prepare)(rd_kafka_conf_t *conf), struct error *error) {
    static const struct kafka_property common[] = {
        {"client.id", "kith", false},
        {"socket.nagle.disable", "true", false},
        {"enable.metrics.push", "false", false},
        {"allow.auto.create.topics", "false", false},
        {"message.max.bytes", KAFKA_RECORD_BYTES_MAX, false},
        /* A transaction usually finds the last one's markers still being written, and retries. */
        {"retry.backoff.ms", "5", false},
        /* Half of this passes before a new client makes its second connection. */
        {"reconnect.backoff.ms", "20", false},
        {"reconnect.backoff.max.ms", "1000", false},
        {"topic.metadata.refresh.interval.ms", "10000", false},
        {"partitioner", "murmur2_random", false},
        {"compression.type", "lz4", false},
        {"check.crcs", "true", false},
        {"batch.num.messages", "100000", false},
        /* The end of a partition is only reported when a fetch has come back empty. */
        {"fetch.wait.max.ms", "50", false},
        {"fetch.queue.backoff.ms", "5", false},
        {"fetch.error.backoff.ms", "50", false},
        {"fetch.max.bytes", KAFKA_RECORD_BYTES_MAX, false},
        {"queued.max.messages.kbytes", "8192", false},
        {"queued.min.messages", "30000", false},
        {0},
    };
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, kafka);
    rd_kafka_conf_set_log_cb(conf, on_log);
    rd_kafka_conf_set_error_cb(conf, on_error);
    if (prepare) prepare(conf);

    bool ok = set_all(conf, common, false, error) && set_all(conf, properties, false, error) &&
              set(conf, "bootstrap.servers", options_text(kafka->options, "brokers"), error);
    size_t count;
    char *const *users = options_list(kafka->options, "kafka-property", &count);
    for (size_t i = 0; ok && i < count; i++) ok = set_users(conf, users[i], properties, error);
    ok = ok && set_all(conf, properties, true, error);
    rd_kafka_t *handle = ok ? rd_kafka_new(type, conf, error->text, sizeof error->text) : NULL;
    if (handle) return handle;
    rd_kafka_conf_destroy(conf);
    kafka->failure = OUTCOME_FATAL;
    error_prefix(error, "Kafka settings");
    return NULL;
}

bool kafka_connect(struct kafka *kafka, const struct options *options, struct error *error) {
    static const struct kafka_property properties[] = {
        {"isolation.level", "read_committed", true},
        {"enable.partition.eof", "true", true},
        {"enable.auto.commit", "false", true},
        {"auto.offset.reset", "error", true},
        /* Its other requests queue behind a fetch that waits. */
        {"fetch.wait.max.ms", "15", false},
        {0},
    };
    double timeout_s = options_real(options, "broker-timeout");
    *kafka = (struct kafka){.options = options,
                            .timeout_ms = (int)(timeout_s * 1000),
                            .failure = OUTCOME_FATAL,
                            .trouble = {"no answer"}};
    kafka->asker = kafka->reader =
        kafka_open_handle(kafka, RD_KAFKA_CONSUMER, properties, NULL, error);
    if (!kafka->reader) return false;
    for (double deadline_s = clock_steady_s() + timeout_s;
         !kafka->refused && clock_steady_s() < deadline_s;) {
        kafka->cluster_id = rd_kafka_clusterid(kafka->reader, 100);
        if (kafka->cluster_id) return true;
        while (rd_kafka_poll(kafka->reader, 0)) {
        }
    }
    if (!kafka->refused) kafka->failure = OUTCOME_RESTART;
    return FAIL(error, "cannot %s Kafka at %s: %s", kafka->refused ? "log in to" : "reach",
                options_text(options, "brokers"), kafka->trouble.text);
}

void kafka_close(struct kafka *kafka) {
    if (kafka->cluster_id) rd_kafka_mem_free(kafka->reader, kafka->cluster_id);
    if (kafka->reader) rd_kafka_destroy(kafka->reader);
    kafka->asker = kafka->reader = NULL;
    kafka->cluster_id = NULL;
}

void kafka_renew_metadata(rd_kafka_t *handle) {
    const rd_kafka_metadata_t *unread;
    if (!rd_kafka_metadata(handle, 0, NULL, &unread, HASTE_MS)) rd_kafka_metadata_destroy(unread);
}

double kafka_number(const struct kafka *kafka, const char *property) {
    char value[32] = "";
    rd_kafka_conf_get(rd_kafka_conf(kafka->reader), property, value, &(size_t){sizeof value});
    return strtod(value, NULL);
}

struct topic_name kafka_name(const struct kafka *kafka, const char *name) {
    struct topic_name full;
    snprintf(full.text, sizeof full.text, "%s.%s", options_text(kafka->options, "prefix"), name);
    size_t length = strlen(name);
    for (const char *line = kafka->renamings; line && *line; line += *line == '\n') {
        size_t line_length = strcspn(line, "\n");
        if (strncmp(line, name, length) == 0 && line[length] == '=')
            snprintf(full.text, sizeof full.text, "%.*s", (int)(line_length - length - 1),
                     line + length + 1);
        line += line_length;
    }
    return full;
}

bool kafka_fail(struct kafka *kafka, rd_kafka_resp_err_t code, const char *detail,
                struct error *error) {
    const char *advice = NULL;
    switch (code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
        advice = "grant the rights that `kith check` finds missing";
        break;
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
        advice = "raise the topic's max.message.bytes to " KAFKA_RECORD_BYTES_MAX;
        break;
    case RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID:
        advice = "another instance runs on a copy of this state directory; stop one of them";
        break;
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
        advice = "the broker's settings do not allow this";
        break;
    default: break;
    }
    kafka->failure = advice ? OUTCOME_FATAL : OUTCOME_RESTART;
    return FAIL(error, "%s%s%s", detail && *detail ? detail : rd_kafka_err2str(code),
                advice ? "; " : "", advice ? advice : "");
}
